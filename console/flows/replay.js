// The replay of a saved flow on a new desktop: how far it is, and how it ended.
import { call } from '../lib/api.js';
import { button, byId, h, pill, setHidden, setText } from '../lib/dom.js';
import { describeStatus } from '../lib/format.js';
import { enlarge } from '../lib/lightbox.js';
import { watch } from '../lib/store.js';
import { oneAtATime } from '../lib/toast.js';
import { outcomeLine } from '../runs/checks.js';
import { isShown, showAgain } from './saved.js';
/** @import { Replay } from '../../server/replays.ts' */

/** @type {(replay: Replay) => { label: string, tone: string }} */
function verdictOf({ status, note }) {
  if (status !== 'done') return describeStatus(status);
  return note ? { label: 'Passed, not verified', tone: 'warn' } : { label: 'Passed', tone: 'good' };
}

/** @type {(failure: NonNullable<Replay['failure']>) => HTMLElement[]} */
function failureParts({ place, title, message, screenshot }) {
  const line = h('ul', { class: 'outcomes' }, outcomeLine('failed', place ? `${place}: ${title}` : title, message));
  if (!screenshot) return [line];
  // The name changes with each failure, so the browser shows no earlier picture.
  const url = `internal/console/replay/screen?of=${encodeURIComponent(screenshot)}`;
  const label = 'The new desktop when the step failed';
  return [line, button(h('img', { src: url, alt: label }), () => enlarge([{ url, label }]), { class: 'shot' })];
}

export function mountReplay() {
  const dismiss = byId('replay-dismiss');
  const end = oneAtATime(() => call('DELETE', 'internal/console/replay'));
  dismiss.addEventListener('click', () => void end());
  const again = oneAtATime(showAgain);
  byId('replay-again').addEventListener('click', () => void again());
  watch(({ replay }, before) => {
    setHidden(byId('replay'), !replay);
    if (!replay || JSON.stringify(replay) === JSON.stringify(before.replay)) return;
    const { path, status, step, note, warnings = [], failure } = replay;
    setHidden(byId('replay-again'), status === 'running' || !isShown(path));
    setText(dismiss, status === 'running' ? 'Stop the replay' : 'Dismiss');
    if (status !== before.replay?.status || path !== before.replay.path)
      byId('replay-outcome').replaceChildren(pill(verdictOf(replay)), ' Replay of ', h('code', {}, path));
    const progress = status === 'running' ? (step ?? 'Starting a new desktop…') : note;
    byId('replay-details').replaceChildren(
      ...(progress ? [h('p', { class: 'hint' }, progress)] : []),
      ...warnings.map((warning) => h('p', { class: 'hint' }, `Warning: ${warning}`)),
      ...(failure ? failureParts(failure) : []),
    );
  });
}
