// A run's entries, in the order in which they happened.
import { describeSeam } from '../seam.ts';
import { between, dollars, dotted, duration, tokens } from './figures.ts';
import { badge, type HtmlContent, type Html, html, type Tone } from './html.ts';
import type { LineOf } from './lines.ts';
import { figure, aimMarks } from './shots.ts';
import type { Asked, StoryEntry, TracedAction, Story, ToolCall } from './story.ts';

export type Verdict = [tone: Tone, words: string];
type Place = { anchor: string; when: string | undefined; story: Story };

export const anchorOf = (index: number): string => `entry-${index + 1}`;

/** Nothing for an action that went well. */
export function troubleWith({ end }: TracedAction): Verdict | undefined {
  if (!end) return ['warn', 'Never ended'];
  return end.status === 'ok' ? undefined : ['bad', 'Failed'];
}

const decisions = new Map<string, [tone: Tone, onApproval: string, onCallForHelp?: string]>([
  ['approved', ['good', 'Approved', 'Helped']],
  ['denied', ['bad', 'Denied', 'Declined']],
  ['unanswered', ['bad', 'Nobody answered']],
  ['stale', ['warn', 'Not run: the screen changed', 'A person took over']],
  ['withdrawn', ['warn', 'Not run, as a person sent a message', 'A person sent a message']],
  ['taken_over', ['warn', 'Not run, as a person took over', 'A person took over']],
  ['stopped', ['warn', 'Not run, as the run was stopped', 'The run was stopped first']],
  ['abandoned', ['warn', 'Not sent, as the app gave up waiting']],
]);

export function decisionOn({ kind, answer }: Asked): Verdict {
  const decision = answer?.decision || 'No answer recorded';
  const [tone, onApproval, onCallForHelp = onApproval] = decisions.get(decision) ?? ['warn', decision];
  return [tone, kind === 'help' ? onCallForHelp : onApproval];
}

export const paragraph = (text: string | undefined): HtmlContent => text && html`<p class="text">${text}</p>`;

const afterCaptions = new Map([
  ['unchanged', 'After (no change)'],
  ['busy', 'After (still changing)'],
]);

function stepView(step: TracedAction, { anchor, when, story }: Place): Html {
  const { id, action, summary, before, pointer, end } = step;
  const { size } = story.start;
  const trouble = troubleWith(step);
  const problem = end
    ? end.error && `${end.error.message} (${end.error.code})`
    : 'The trace stops during this action. It may have run in full, in part or not at all.';
  return html`<article id="${anchor}" class="entry step card stack ${trouble?.[0]}" tabindex="-1">
<div class="row"><h3><span class="number">${id}.</span> ${summary || action.type}</h3>${trouble && badge(...trouble)}
<small class="end">${dotted(end && `took ${duration(end.durationMs)}`, when)}</small></div>
${problem && html`<p class="text problem">${problem}</p>`}
${end?.cursor && html`<p>The pointer is at (${end.cursor.x}, ${end.cursor.y}).</p>`}
<div class="pair">${figure('Before', before, size, aimMarks(action, size, pointer))}
${figure(afterCaptions.get(end?.screen ?? '') ?? 'After', end?.screenshot, size)}</div>
<details><summary>Exact action</summary><pre>${JSON.stringify(action)}</pre></details></article>`;
}

function turnView(turn: LineOf<'turn'>, { anchor, when }: Place): Html {
  const { reasoning, text, usage, costUsd, durationMs } = turn;
  const spent = dotted(usage && `tokens: ${tokens(usage)}`, costUsd !== undefined && dollars(costUsd));
  return html`<article id="${anchor}" class="entry turn">
<div class="row"><h3>Turn ${turn.turn}</h3><small class="end">${dotted(spent, `took ${duration(durationMs)}`, when)}</small></div>
${reasoning && html`<p class="text reasoning">${reasoning}</p>`}${paragraph(text)}</article>`;
}

function note(tone: Tone, title: string, { anchor, when }: Place, body?: HtmlContent): Html {
  return html`<article id="${anchor}" class="entry note stack ${tone}" tabindex="-1">
<div class="row"><h3>${title}</h3><small class="end">${when}</small></div>${body}</article>`;
}

function askedView(asked: Asked, place: Place): Html {
  const { kind, reason, summary, actions, typed, screenshot, answer } = asked;
  const { size } = place.story.start;
  const decision = decisionOn(asked);
  const waited = between(asked.at, answer?.at);
  const texts = typed.map(
    ({ text, source }) =>
      html`<p class="text"><small>Typed:</small> ${text} ${source === 'unknown' && badge('warn', 'From neither the task nor a person')}</p>`,
  );
  const marks = actions.map((action) => aimMarks(action, size));
  const body = html`<div class="pair"><div><div class="stack">${paragraph(reason)}${texts}
<p>${badge(...decision)} <small>${waited && `after ${waited}`}</small></p>${paragraph(answer?.note || answer?.cause)}</div></div>
${screenshot && figure('When asked', screenshot, size, marks)}</div>`;
  return note(decision[0], kind === 'help' ? 'The model called for a person' : `Approval to ${summary}`, place, body);
}

function toolView({ summary, input, end }: ToolCall, place: Place): Html {
  const failed = end?.status === 'failed';
  const sent = Object.entries(input).map(
    ([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`,
  );
  const got = failed
    ? html`<p class="text problem">${end.output}</p>`
    : end?.output && html`<details><summary>What it got</summary><pre>${end.output}</pre></details>`;
  return note(
    failed ? 'bad' : 'plain',
    summary,
    place,
    html`<details><summary>Exact call</summary><pre>${sent.join('\n')}</pre></details>${got}`,
  );
}

type Checks = LineOf<'checks'>['checks'];

export function verdictOn(checks: Checks): Verdict {
  const failed = checks.filter(({ passed }) => !passed).length;
  return failed > 0
    ? ['bad', `Checks: ${failed} of ${checks.length} failed`]
    : ['good', `Checks: ${checks.length} passed`];
}

export function checkList(checks: Checks): Html {
  const items = checks.map(
    ({ name, passed, message }) =>
      html`<li>${passed ? badge('good', 'Passed') : badge('bad', 'Failed')} <code>${name}</code>${paragraph(message)}</li>`,
  );
  return html`<ul class="checks stack">${items}</ul>`;
}

export function entryView(entry: StoryEntry, index: number, story: Story): Html {
  const elapsed = between(story.start.at, entry.at);
  const place = { anchor: anchorOf(index), when: elapsed && `at ${elapsed}`, story };
  switch (entry.type) {
    case 'action.started':
      return stepView(entry, place);
    case 'turn':
      return turnView(entry, place);
    case 'tool.started':
      return toolView(entry, place);
    case 'approval.asked':
      return askedView(entry, place);
    case 'checks':
      return note(...verdictOn(entry.checks), place, checkList(entry.checks));
    case 'control':
      return entry.holder === 'human'
        ? note('info', 'A person took over', place, paragraph('Nothing is captured while they hold the desktop.'))
        : note('info', 'The desktop was handed back', place, paragraph(entry.note));
    case 'run.resumed': {
      const [title, ...details] = describeSeam(entry);
      return note(entry.inDoubt.length > 0 ? 'warn' : 'info', title, place, details.map(paragraph));
    }
    case 'paused':
      return note('plain', entry.paused ? 'Paused' : 'Resumed', place);
    case 'message':
      return note('info', 'Message from a person', place, paragraph(entry.text));
    case 'refusal':
      return note('warn', 'Refused', place, paragraph(entry.message));
    case 'request': {
      const lines = [`${entry.method} ${entry.url}`, ...entry.fields.map(({ name, value }) => `${name}: ${value}`)];
      return note(
        entry.outcome === 'sent' ? 'plain' : 'warn',
        `Request ${entry.outcome}`,
        place,
        paragraph(lines.join('\n')),
      );
    }
    case 'notice':
      return note('plain', 'Notice', place, paragraph(entry.message));
  }
}
