// The computer as a model has it when it uses the library. Nothing that it sends is `scripted`, and all but asides is observed.
import { type Action, parseAction } from './actions.ts';
import type { ActionResult, BatchResult, Computer, ScreenState } from './computer.ts';

/** What came of one action. */
export type SentAction = ActionResult & { screen: ScreenState };

export type InputRelay = {
  /** That of the screen which the actions were planned on, if a takeover since then is to fail them. */
  epoch?: number;
  send(action: Action, options: { epoch: number; signal?: AbortSignal; patient?: boolean }): Promise<SentAction>;
  query?: Computer['query'];
};

/** A computer whose batches go through `send`, one action at a time. */
export function relayed(computer: Computer, relay: InputRelay): Computer {
  return {
    size: computer.size,
    async act({ actions, epoch: planned }, { signal, patient, window, aside, quick } = {}) {
      if (aside) return computer.act({ actions, epoch: relay.epoch ?? planned }, { signal, window, aside, quick });
      const { epoch } = await computer.act({ actions: [], epoch: relay.epoch ?? planned }, { window });
      const batch: BatchResult = { ok: true, epoch, results: [], screen: 'unchanged' };
      for (const [index, action] of actions.entries()) {
        const isLastChance = patient && batch.screen === 'unchanged' && index === actions.length - 1;
        const { screen, ...result }: SentAction = batch.ok
          ? await relay.send(parseAction(action), { epoch, signal, patient: isLastChance })
          : { status: 'skipped', screen: 'unchanged' };
        batch.results.push(result);
        batch.ok &&= result.status === 'ok';
        if (screen !== 'unchanged') batch.screen = screen;
      }
      return batch;
    },
    query: relay.query ?? computer.query.bind(computer),
    observe: computer.observe.bind(computer),
    release: computer.release.bind(computer),
    untilHandedBack: computer.untilHandedBack.bind(computer),
    ask: computer.ask.bind(computer),
    claim: computer.claim.bind(computer),
    // The desktop is not a tool's to end.
    close: () => Promise.resolve(),
  };
}
