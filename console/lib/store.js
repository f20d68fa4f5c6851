// The page's shared state. Each part of the page draws itself from it.
export const state = {
  online: false,
  /** What signing in gave: `size`, `providers`, `maxFileMegabytes`. */
  offer: undefined,

  // Pushed by the desktop.
  control: { holder: 'agent' },
  approvals: [],
  activeRun: undefined,
  busy: false,
  lastAction: undefined,
  /** When the run in progress asked its model, by the desktop's clock, until the reply comes. */
  modelAskedAt: undefined,
  /** Whether what the person in control does is being recorded. */
  teaching: false,
  /** How far the desktop's clock is ahead of this browser's. */
  skewMs: 0,

  /** The id of the run in the timeline. Without one, the task box starts a new task. */
  shownRun: undefined,
  /** Whether that run is in progress and paused. */
  paused: false,
  /** Whether this tab is waiting for the example to end. */
  exampleRunning: false,
};

const watchers = [];

export function update(changes) {
  const before = { ...state };
  Object.assign(state, changes);
  const after = { ...state };
  for (const watcher of watchers) watcher(after, before);
}

/** Calls back with the state and the one before it, now and at each change. */
export function watch(watcher) {
  watchers.push(watcher);
  watcher(state, state);
}

/** Browsers can be set to refuse storage. The page then works, and forgets at each reload. */
function remembered(storage) {
  const attempt = (use) => {
    try {
      return use(window[storage]) ?? undefined;
    } catch {
      return undefined;
    }
  };
  return {
    get: (key) => attempt((store) => store.getItem(key)),
    set: (key, value) => attempt((store) => (value ? store.setItem(key, value) : store.removeItem(key))),
  };
}

export const tabMemory = remembered('sessionStorage');
export const preferences = remembered('localStorage');
