// Gives a desktop over to a service.
import type { LocalComputer } from '../desktop/local.ts';
import type { Workplace } from '../flow/service/counter.ts';

export async function workplaceOn(local: LocalComputer): Promise<Workplace> {
  await local.claim();
  local.servesFlows = 'idle';
  return {
    computer: {
      size: local.size,
      act: (batch, options = {}) => local.gate.run(batch, options),
      observe: local.observe.bind(local),
      release: local.release.bind(local),
      untilHandedBack: local.untilHandedBack.bind(local),
      ask: local.ask.bind(local),
      query: local.ownQuery.bind(local),
      claim: local.claim.bind(local),
      close: () => local.close(),
    },
    restart: (home) => local.restart({ keepsHome: home === 'as it is' }),
    async alone(work) {
      // What an earlier call has typed, or left waiting for a person, is no part of this one.
      local.typing.clear();
      local.servesFlows = 'calling';
      try {
        await local.release();
        return await work();
      } finally {
        local.servesFlows = 'idle';
        local.approvals.dropRequests();
      }
    },
  };
}
