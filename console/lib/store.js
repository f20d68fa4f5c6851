// The page's shared state. Each part of the page draws itself from it.
/** @import { State } from '../types.ts' */

/** @type {State} */
export const state = {
  online: false,
  control: { holder: 'agent' },
  approvals: [],
  busy: false,
  teaching: false,
  assisting: false,
  skewMs: 0,
  paused: false,
  exampleRunning: false,
  inspecting: false,
};

/** @type {((now: State, before: State) => void)[]} */
const watchers = [];

export function update(/** @type {Partial<State>} */ changes) {
  const before = { ...state };
  Object.assign(state, changes);
  const after = { ...state };
  for (const watcher of watchers) watcher(after, before);
}

/** Calls back with the state and the one before it, now and at each change. */
export function watch(/** @type {typeof watchers[number]} */ watcher) {
  watchers.push(watcher);
  watcher(state, state);
}

/** Browsers can be set to refuse storage. The page then works, and forgets at each reload. */
function remembered(/** @type {'sessionStorage' | 'localStorage'} */ storage) {
  const attempt = (/** @type {(store: Storage) => string | null | void} */ use) => {
    try {
      return use(window[storage]) ?? undefined;
    } catch {
      return undefined;
    }
  };
  return {
    get: (/** @type {string} */ key) => attempt((store) => store.getItem(key)),
    /** @type {(key: string, value?: string) => void} */
    set: (key, value) => attempt((store) => (value ? store.setItem(key, value) : store.removeItem(key))),
  };
}

export const tabMemory = remembered('sessionStorage');
export const preferences = remembered('localStorage');
