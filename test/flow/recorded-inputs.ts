// Gives the recorder inputs, each with a scene that a test has made up.
import { Recorder } from '../../flow/record/recorder.ts';
import type { Action } from '../../protocol/actions.ts';
import type { ControlFacts, InputContext } from '../../protocol/context.ts';

export type Scene = Partial<InputContext>;

const windows = [{ id: 1, title: 'App', isDialog: false, active: true, command: [] }];
const field = (value: string, role = 'textbox'): ControlFacts => ({
  window: 1,
  ref: 'e1',
  role,
  editable: true,
  value,
  target: { label: 'Town' },
});
export const holding = (value: string, role?: string): Scene => ({ focus: field(value, role), watched: { value } });
export const key = (keys: string): Action => ({ type: 'key', keys });

/** The inputs are a second apart. */
export function stepsOf(inputs: [Action, Scene][], last: Scene = {}) {
  const recorder = new Recorder();
  for (const [at, [action, scene]] of inputs.entries())
    recorder.add(action, { windows, points: [], ...scene }, { atMs: at * 1000 });
  recorder.see({ windows, points: [], ...last });
  return recorder.steps().filter(({ kind }) => kind !== 'activate');
}
