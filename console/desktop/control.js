// Who has the desktop, and the way to take it and give it back.
import { call } from '../lib/api.js';
import { byId, onSubmit, setHidden, setText } from '../lib/dom.js';
import { capitalise } from '../lib/format.js';
import { addShortcut } from '../lib/shortcuts.js';
import { randomId } from '../lib/socket.js';
import { state, tabMemory, watch } from '../lib/store.js';
import { oneAtATime } from '../lib/toast.js';
/** @import { State } from '../types.ts' */

/** Names this tab to the desktop. It outlives a reload, and so does control. */
export const viewer = tabMemory.get('viewer') ?? randomId();
tabMemory.set('viewer', viewer);

/** @type {(now: State) => boolean} */
export const hasControl = ({ control }) => control.holder === 'human' && control.viewer === viewer;

/** Whether this tab's pointer and keys reach the desktop. @type {(now: State) => boolean} */
export const sendsInput = (now) => hasControl(now) && !now.inspecting;

/** The field in the banner, where the keyboard goes when it leaves the desktop. */
export const bannerField = () =>
  byId(state.assisting ? 'assist-done' : state.teaching ? 'lesson-name' : 'hand-back-note');

export const takeOver = oneAtATime(() => call('PUT', 'v1/control', { holder: 'human', viewer }));

/** @type {(service: NonNullable<State['service']>, now: State) => ReturnType<typeof describe>} */
function describeService({ current, whyNotReady }, { approvals, lastAction = '' }) {
  if (approvals.length > 0) return ['waiting', 'A flow is waiting for you', ''];
  if (current) return ['agent', `Entering a call of ${current}`, capitalise(lastAction)];
  if (whyNotReady) return ['waiting', 'Not ready for calls', whyNotReady];
  return ['idle', 'Ready for calls', 'No call is in progress.'];
}

/** @type {(now: State) => [mode: string, title: string, detail: string]} */
function describe(now) {
  const { online, offer, control, approvals, activeRun, paused, busy, lastAction, teaching, exampleRunning } = now;
  const latest = lastAction ? capitalise(lastAction) : '';
  if (!online) return ['offline', offer ? 'Connection lost' : 'Connecting…', offer ? 'Trying again…' : ''];
  if (now.assisting)
    return hasControl(now)
      ? ['mine', 'Fixing a step: your actions are being recorded', 'Do only that step, then hand back.']
      : ['theirs', 'Someone else is fixing a step', 'Their actions are being recorded. Taking control fails the step.'];
  if (teaching && hasControl(now))
    return [
      'mine',
      'Teaching: your actions are being recorded',
      'Typing that a window hides, such as a password, is not kept. All other typing is.',
    ];
  if (teaching)
    return [
      'theirs',
      'Someone else is teaching',
      'Their actions are being recorded. Taking control discards the recording.',
    ];
  if (hasControl(now) && now.service)
    return ['mine', 'You have control', 'Calls wait until you hand back. Leave the app as you found it.'];
  if (hasControl(now)) return ['mine', 'You have control', 'Nothing is being captured for the model or the trace.'];
  if (control.holder === 'human') return ['theirs', 'Someone else has control', 'Nothing is being captured.'];
  if (approvals.some(({ stop }) => stop))
    return ['waiting', 'A flow is waiting for you', 'Inspect the screen, take over, or edit its file.'];
  if (approvals.some(({ failedStep }) => failedStep)) return ['waiting', 'A flow is waiting for you', ''];
  if (now.replay?.status === 'running')
    return [
      'agent',
      'A flow is being replayed on a new desktop',
      'This one stays as it is. Taking over stops the replay.',
    ];
  if (now.service) return describeService(now.service, now);
  if (approvals.length > 0) return ['waiting', 'The agent is waiting for you', ''];
  if (activeRun && paused) return ['waiting', 'The agent is paused', ''];
  if (now.modelAskedAt) return ['agent', 'Waiting for the model', latest && `Last action: ${lastAction}`];
  if (activeRun) return ['agent', 'The agent is working', latest];
  if (exampleRunning) return ['agent', 'The example is running', latest];
  if (busy) return ['agent', 'A client elsewhere is driving', latest];
  return ['idle', 'Watching', latest ? `Last action: ${lastAction}` : 'No run is in progress.'];
}

export function mountControl() {
  const take = byId('take-over', HTMLButtonElement);
  const form = byId('hand-back');
  const note = byId('hand-back-note', HTMLInputElement);
  const handBack = oneAtATime(async () => {
    await call('PUT', 'v1/control', { holder: 'agent', note: note.value });
    note.value = '';
  });
  take.addEventListener('click', () => void takeOver());
  take.title = 'Stop the agent and use the desktop yourself (Alt+T)';
  onSubmit(form, handBack);
  addShortcut('T', 'Take over, or go to the field in the banner', () =>
    hasControl(state) ? bannerField().focus() : takeOver(),
  );

  watch((now) => {
    const [mode, title, detail] = describe(now);
    byId('stage').dataset.mode = mode;
    byId('stage').toggleAttribute('data-teaching', now.teaching);
    setText(byId('control-title'), title);
    setText(byId('control-detail'), detail);
    setHidden(form, !hasControl(now) || now.teaching);
    take.hidden = hasControl(now);
    take.disabled = byId('hand-back-button', HTMLButtonElement).disabled = !now.online;
    const own = now.approvals.some(({ failedStep }) => failedStep) ? 'Take over without recording' : 'Take over';
    setText(take, mode === 'theirs' ? 'Take control here' : own);
  });
}
