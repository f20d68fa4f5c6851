// What the earlier parts of a run have left that its checks may count.
import type { EventOf } from '../../trace/events.ts';
import type { StoppedRun } from './stopped.ts';

/** An app can still be saving when a part stops, and a command that was cut off can run on. */
const afterMs = 120_000;

/** When each part was at work, by the clock of its desktop, which its files go by. */
function spansOf({ events }: StoppedRun): { from: number; to: number }[] {
  const spans: { from: number; to: number }[] = [];
  let offset = 0;
  for (const event of events) {
    const at = Date.parse(event.at);
    if (event.type === 'run.started' || event.type === 'run.resumed') {
      const from = Date.parse(event.setup?.desktop?.time ?? event.at);
      offset = from - at;
      spans.push({ from, to: from });
    }
    const latest = spans.at(-1);
    if (latest) latest.to = at + offset + afterMs;
  }
  return spans;
}

export function evidenceIn(stopped: StoppedRun): {
  wasAtWork: (time: number) => boolean;
  requests: EventOf<'request'>[];
} {
  const spans = spansOf(stopped);
  return {
    wasAtWork: (time) => spans.some(({ from, to }) => from <= time && time <= to),
    // One that nobody agreed to has ended its part, and is still to be sent.
    requests: (stopped.earlier.requests ?? []).filter(({ outcome }) => outcome === 'sent' || outcome === 'blocked'),
  };
}
