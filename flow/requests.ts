// What a flow knows of the requests that the desktop's guards have caught.
import { DeskhandError } from '../desktop/errors.ts';
import type { GuardEvent } from '../desktop/guard/journal.ts';
import type { Desktop } from '../desktop/library/desktop.ts';
import { NotYet, type TimeoutOption } from '../desktop/library/patience.ts';
import { parseRequestCheck } from './rules.ts';
import type { ArgsOf } from './schema.ts';

type Caught = Extract<GuardEvent, { type: 'request' }>;

/** Where in the journal each desktop's current list of steps began. */
const starts = new WeakMap<Desktop, number>();

/** Requests from before this, or before the position `since`, such as an earlier row's, satisfy no check. */
export async function beginRequests(desktop: Desktop, since?: number): Promise<void> {
  starts.set(desktop, since ?? (await desktop.computer.query('guards', {})).position);
}

async function caught(desktop: Desktop): Promise<Caught[]> {
  const { events } = await desktop.computer.query('journal', { after: starts.get(desktop) ?? 0 });
  return events.filter((event) => event.type === 'request');
}

export async function checkRequest(
  desktop: Desktop,
  text: string,
  { fields = {}, count }: ArgsOf<'expect'>,
  options: TimeoutOption,
): Promise<void> {
  const wanted = parseRequestCheck(text);
  const { hold = [], block = [] } = (await desktop.computer.query('guards', {})).guards;
  if (hold.length + block.length === 0) {
    throw new DeskhandError('expect_failed', `No request is seen on this desktop: start it with --block '${text}'.`);
  }
  await desktop.patience.until(`see the request ${text}`, options, async () => {
    const requests = (await caught(desktop)).filter(
      ({ method, url, rule, outcome }) =>
        rule && outcome !== 'withdrawn' && URL.canParse(url) && wanted.matches(method, new URL(url)),
    );
    const fitting = requests.filter((request) =>
      Object.entries(fields).every(([name, value]) =>
        request.fields.some((field) => field.name === name && field.value === value),
      ),
    );
    if (count === undefined ? fitting.length > 0 : fitting.length === count) return true;
    const details = requests
      .slice(-3)
      .map(
        (request) =>
          `- ${request.method} ${request.url} ${JSON.stringify(Object.fromEntries(request.fields.map(({ name, value }) => [name, value])))}`,
      );
    return new NotYet(
      `${requests.length} such requests were caught, and ${fitting.length} had these fields`,
      'expect_failed',
      details,
    );
  });
}

/** Waits while a request is held, and fails if one was not let through. */
export async function assertNoneDenied(desktop: Desktop): Promise<void> {
  await desktop.patience.untilNobodyIsAsked();
  if (!desktop.patience.mayHold) return;
  const denied = (await caught(desktop)).find(({ outcome }) => outcome === 'denied');
  if (denied)
    throw new DeskhandError(
      'blocked',
      `A person must agree to the request ${denied.method} ${denied.url}, and none did.`,
    );
}

/** The rules that have matched nothing since the desktop started. */
export async function unmatchedRules(desktop: Desktop): Promise<string[]> {
  const { guards, matchedRules } = await desktop.computer.query('guards', {});
  return [...(guards.hold ?? []), ...(guards.block ?? [])].filter((rule) => !matchedRules.includes(rule));
}
