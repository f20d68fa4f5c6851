const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
const moment = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export const formatCount = (/** @type {number} */ count) => compact.format(count);
export const formatMoment = (/** @type {string} */ iso) => moment.format(new Date(iso));
export const capitalise = (/** @type {string} */ text) => text.charAt(0).toUpperCase() + text.slice(1);

export function formatCost(/** @type {number | null} */ usd) {
  return typeof usd === 'number' ? `$${usd.toFixed(usd > 0 && usd < 1 ? 3 : 2)}` : 'unknown';
}

export function formatClock(/** @type {number} */ ms) {
  const seconds = Math.max(0, Math.round(ms / 1000));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
}

export function formatBytes(/** @type {number} */ bytes) {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 2 ** 20 ? `${Math.round(bytes / 1024)} kB` : `${(bytes / 2 ** 20).toFixed(1)} MB`;
}

/** @type {Record<string, { label: string, tone: string }>} */
const statuses = {
  running: { label: 'Running', tone: 'live' },
  paused: { label: 'Paused', tone: 'warn' },
  done: { label: 'Done', tone: 'good' },
  failed: { label: 'Failed', tone: 'bad' },
  uncertain: { label: 'Uncertain', tone: 'warn' },
  limit: { label: 'Reached a limit', tone: 'warn' },
  blocked: { label: 'Blocked', tone: 'warn' },
  error: { label: 'Error', tone: 'bad' },
  cancelled: { label: 'Stopped', tone: 'plain' },
  interrupted: { label: 'Interrupted', tone: 'plain' },
};

/** The words and the colour for a run's state, or its result's status. */
export const describeStatus = (/** @type {string} */ status) => statuses[status] ?? { label: status, tone: 'plain' };
