import { constants } from 'node:os';
import { tell } from './terminal.ts';

export type Interruption = { signal: AbortSignal; exitCode: () => number };

/** The first signal asks for a tidy stop. A later one exits at once, and the keeper still ends the desktop. */
export function watchSignals(): Interruption {
  const controller = new AbortController();
  let exitCode = 130;
  let firstAt = 0;
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(name, () => {
      // One Ctrl-C can arrive twice: from the terminal, and passed on by a parent.
      if (controller.signal.aborted && performance.now() - firstAt > 1000) process.exit(exitCode);
      if (controller.signal.aborted) return;
      firstAt = performance.now();
      exitCode = 128 + constants.signals[name];
      tell('Stopping…');
      controller.abort();
    });
  }
  return { signal: controller.signal, exitCode: () => exitCode };
}
