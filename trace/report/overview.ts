// The top of the report: how the run ended, what it cost, and where to look.
import { shorten } from '../../base/text.ts';
import { noUsage, type Usage } from '../events.ts';
import { describeSeam } from '../seam.ts';
import { between, count, dollars, dotted, duration, tokens } from './figures.ts';
import { badge, type HtmlContent, facts, type Html, html } from './html.ts';
import { judgedBadge, judgedNote } from './judged.ts';
import { aimMarks, shot } from './shots.ts';
import type { StoryEntry, Story } from './story.ts';
import { anchorOf, checkList, decisionOn, paragraph, troubleWith, type Verdict, verdictOn } from './timeline.ts';

const statuses = new Map<string, Verdict>([
  ['done', ['info', 'Done']],
  ['failed', ['bad', 'Failed']],
  ['limit', ['warn', 'Stopped at a limit']],
  ['blocked', ['warn', 'Blocked']],
  ['error', ['bad', 'Error']],
  ['cancelled', ['plain', 'Cancelled']],
]);

/** Only a run that passed a check is green: a model's own word is not one. */
export function verdictOnRun({ result }: Story): Verdict {
  if (!result) return ['warn', 'Cut off'];
  if (result.status === 'done' && result.verified) return ['good', 'Done'];
  return statuses.get(result.status) ?? ['plain', result.status || 'Ended'];
}

function outcome(story: Story): HtmlContent {
  const { result, entries, awaitsModel } = story;
  const note = (title: string, body: HtmlContent): Html =>
    html`<section class="note ${verdictOnRun(story)[0]}"><h3>${title}</h3>${body}</section>`;
  if (!result) {
    const part = entries.slice(entries.findLastIndex(({ type }) => type === 'run.resumed') + 1);
    const running = part.filter((entry) => entry.type === 'action.started').findLast(({ end }) => !end);
    const during = running
      ? ` It stops during action ${running.id}: ${running.summary}.`
      : awaitsModel
        ? ' It stops while waiting for the model.'
        : '';
    return note(
      'The trace has no end',
      paragraph(`The run was killed, or was still going when this was written.${during}`),
    );
  }
  const caveat =
    result.verified === undefined && html`<small>These are the model's own words. Nothing checked them.</small>`;
  const { checks = [] } = result;
  const [tone, verdict] = verdictOn(checks);
  return [
    result.warnings?.map((warning) => note('Warning', paragraph(warning))),
    result.reason && note('Why it ended', paragraph(result.reason)),
    result.answer &&
      note(result.verified === false ? 'Answer, which the checks did not confirm' : 'Answer', [
        result.output === undefined
          ? paragraph(result.answer)
          : html`<pre>${JSON.stringify(result.output, null, 2)}</pre>`,
        caveat,
      ]),
    checks.length > 0 && html`<section class="note ${tone}"><h3>${verdict}</h3>${checkList(checks)}</section>`,
    result.judged && judgedNote(result.judged),
  ];
}

/** A trace that is cut off has no totals of its own, so they are added up from its turns. */
function totals({ start, entries, result, lastAt, pausedMs }: Story): Html {
  const turns = entries.filter((entry) => entry.type === 'turn');
  const steps = entries.filter((entry) => entry.type === 'action.started');
  const sum = (amounts: (number | undefined)[]): number => amounts.reduce((all: number, one) => all + (one ?? 0), 0);
  const usage = { ...noUsage };
  for (const part of Object.keys(usage) as (keyof Usage)[])
    usage[part] = result?.usage?.[part] ?? sum(turns.map((turn) => turn.usage?.[part]));
  const costs = turns.map(({ costUsd }) => costUsd);
  const cost = result ? result.costUsd : costs.includes(undefined) ? undefined : sum(costs);
  const failed = steps.filter(({ end }) => end && end.status !== 'ok').length;
  const thinking = duration(sum(turns.map(({ durationMs }) => durationMs)));
  const acting = duration(sum(steps.map(({ end }) => end?.durationMs)));
  return facts([
    [
      'Model',
      [...new Set([start, ...entries.filter((entry) => entry.type === 'run.resumed')].map(({ model }) => model))].join(
        ', ',
      ),
      `${start.size.width}×${start.size.height} screen`,
    ],
    ['Time', between(start.at, lastAt && lastAt - pausedMs) ?? 'Unknown', `model ${thinking}, actions ${acting}`],
    ['Turns', count(turns.length)],
    ['Actions', count(steps.length), failed > 0 && `${count(failed)} failed`],
    ['Tokens', tokens(usage), `${count(usage.cacheReadTokens)} read from the cache`],
    ['Cost', cost === undefined ? 'Price unknown' : dollars(cost)],
  ]);
}

function verificationOf({ result }: Story): Verdict {
  if (result?.verified) return ['good', 'Checks passed'];
  // A run can end before its checks have had their turn.
  if (result?.verified === undefined || result.checks?.length === 0) return ['plain', 'Not checked'];
  return ['bad', 'A check failed'];
}

export function header(story: Story): Html {
  const { task, at, follows } = story.start;
  const started = at !== undefined && new Date(at).toUTCString().replace('GMT', 'UTC');
  return html`<header class="stack"><div class="row">${badge(...verdictOnRun(story))}${badge(...verificationOf(story))}${story.result?.judged && judgedBadge(story.result.judged)}
<small class="end">${dotted('deskhand run', started, follows && `follows ${follows}`)}</small></div>
<h1 class="text">${task}</h1>${outcome(story)}${totals(story)}</header>`;
}

function callToAttention(entry: StoryEntry): string | undefined {
  if (entry.type === 'approval.asked') return `${decisionOn(entry)[1]}: ${entry.reason}`;
  if (entry.type === 'control' && entry.holder === 'human') return 'A person took over';
  if (entry.type === 'checks' && entry.checks.some(({ passed }) => !passed)) return verdictOn(entry.checks)[1];
  if (entry.type === 'run.resumed') return describeSeam(entry)[0];
  if (entry.type === 'message') return `Message: ${entry.text}`;
  if (entry.type !== 'action.started') return undefined;
  const trouble = troubleWith(entry);
  return trouble && `${trouble[1]}: action ${entry.id}, ${entry.summary}`;
}

export function attention({ entries }: Story): HtmlContent {
  const items = entries.flatMap((entry, index) => {
    const words = callToAttention(entry);
    return words ? html`<li><a href="#${anchorOf(index)}">${shorten(words, 160)}</a></li>` : [];
  });
  return items.length > 0 && html`<h2>Errors and interventions</h2><ul class="attention card">${items}</ul>`;
}

export function filmstrip({ start: { size }, entries, lastScreen }: Story): HtmlContent {
  const frames = entries.flatMap((entry, index) => {
    if (entry.type !== 'action.started') return [];
    const { id, action, summary, before, pointer, end } = entry;
    const path = before ?? end?.screenshot;
    const picture = path ? shot(path, size, '', aimMarks(action, size, pointer)) : html`<span class="absent"></span>`;
    return html`<a href="#${anchorOf(index)}" class="${troubleWith(entry)?.[0]}">${picture}<span class="label">${id}. ${summary}</span></a>`;
  });
  if (frames.length === 0) return undefined;
  const last =
    lastScreen && html`<a href="#last">${shot(lastScreen, size, '')}<span class="label">Last screen</span></a>`;
  return html`<h2>Filmstrip <small><kbd>←</kbd> <kbd>→</kbd> move, <kbd>Enter</kbd> opens</small></h2>
<nav class="film" aria-label="Filmstrip">${frames}${last}</nav>`;
}
