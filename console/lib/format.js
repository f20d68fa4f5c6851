const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
const moment = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export const formatCount = (count) => compact.format(count);
export const formatMoment = (iso) => moment.format(new Date(iso));
export const capitalise = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function formatCost(usd) {
  return typeof usd === 'number' ? `$${usd.toFixed(usd > 0 && usd < 1 ? 3 : 2)}` : 'unknown';
}

export function formatClock(ms) {
  const seconds = Math.max(0, Math.round(ms / 1000));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
}

export function formatBytes(bytes) {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 2 ** 20 ? `${Math.round(bytes / 1024)} kB` : `${(bytes / 2 ** 20).toFixed(1)} MB`;
}

const statuses = {
  running: ['Running', 'live'],
  paused: ['Paused', 'warn'],
  done: ['Done', 'good'],
  failed: ['Failed', 'bad'],
  limit: ['Reached a limit', 'warn'],
  blocked: ['Blocked', 'warn'],
  error: ['Error', 'bad'],
  cancelled: ['Stopped', 'plain'],
  interrupted: ['Interrupted', 'plain'],
};

/** The words and the colour for a run's state, or its result's status. */
export function describeStatus(status) {
  const [label, tone] = statuses[status] ?? [status, 'plain'];
  return { label, tone };
}
