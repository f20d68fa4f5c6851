// What a flow needs of its desktop before its first step.
import { codeOf, DeskhandError } from '../base/errors.ts';
import type { Desktop } from '../library/desktop.ts';
import { chromiumMissing } from '../protocol/browser.ts';
import { readSecret } from '../protocol/secrets.ts';
import type { Flow } from './parse.ts';
import { kindOf } from './step-kinds.ts';
import { allStepsOf, usesCss } from './tree.ts';

/** Gives the first need that is not met. That rejects, unless the flow may be skipped. */
export async function unmetNeed(flow: Flow, desktop: Desktop): Promise<string | undefined> {
  const { needs, maySkip } = flow;
  const usesBrowser = allStepsOf(flow).some((step) => kindOf(step).needsBrowser ?? usesCss(step));
  if (usesBrowser && !(await desktop.query('programSupport', {})).hasChromium) {
    if (maySkip) return 'Chromium';
    throw new DeskhandError('missing_need', `This flow works the desktop's browser. ${chromiumMissing}`);
  }
  for (const [need, command] of Object.entries(needs)) {
    const { code } = await desktop
      .exec(command)
      .catch((error: unknown) => (codeOf(error) === 'missing_program' ? { code: 127 } : Promise.reject(error)));
    if (code === 0) continue;
    if (!maySkip) throw new DeskhandError('missing_need', `This flow needs ${need}.`);
    return need;
  }
  return undefined;
}

export async function declareSecrets({ secrets }: Flow, desktop: Desktop): Promise<void> {
  if (secrets.length === 0) return;
  const { secrets: known } = await desktop.query('guards', {});
  for (const name of secrets.filter((each) => !known.includes(each)))
    await desktop.query('declare', { name, value: readSecret(name) ?? '' });
}
