// The HTML report of some flows. Those that did not pass come first, opened.
import { badge, facts, type Html, html, page, relativeAddress as href } from '../../trace/report/html.ts';
import { judgedNote } from '../../trace/report/judged.ts';
import type { AppResult, FlowResult, Healing, Results, RowResult } from '../results.ts';
import { tones } from './tones.ts';
import { type Score, scoreOf } from './score.ts';
import { failureNote, stepTable, viewer } from './viewer.ts';
import { viewerScript, viewerStyle } from './viewer-assets.ts';
import {
  describeHealing,
  inSeconds,
  describeAppEnding,
  describeOutputs,
  flowNote,
  rowNote,
  rowTally,
  rowTitle,
  statusWords,
  tally,
  titleOf,
  verdictOf,
} from './words.ts';

const style = `
.flow > summary { width: auto; color: inherit; font-size: 15px; }
.flow > summary::before { content: '▸'; color: var(--muted); }
.flow[open] > summary::before { content: '▾'; }
.flow > .stack { margin-top: 12px; }
.evidence { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 420px), 1fr)); gap: 12px; margin-top: 10px; }
.evidence img { display: block; max-width: 100%; margin-top: 6px; border: 1px solid var(--line); border-radius: 4px; }
video { width: 100%; max-width: 800px; border: 1px solid var(--line); border-radius: 4px; }
.scroll { max-height: 350px; overflow: auto; padding: 8px; border: 1px solid var(--line); border-radius: 4px; background: var(--card); }
table { width: 100%; border-collapse: collapse; font-size: 13px; }
td { padding: 3px 8px; border-top: 1px solid var(--line); vertical-align: baseline; white-space: nowrap; }
td.step { width: 100%; font-family: ui-monospace, monospace; white-space: pre-wrap; }
td.mark { color: var(--tone); font-weight: 600; }
td:last-of-type, .score td + td, .score th + th { text-align: right; }
.score { overflow-x: auto; }
.score th { padding: 3px 8px; text-align: left; }
.score tfoot { font-weight: 600; }
`;

function healingNote(healing: Healing): Html {
  return html`<section class="note warn"><div class="row">${badge('warn', 'healed')}${healing.run && html`<a href="${href(healing.run)}">The model's run</a>`}</div>
<pre>${describeHealing(healing)}</pre></section>`;
}

function dataRow(row: RowResult): Html {
  const readings = (row.read ?? []).map(
    ({ name, value, source }) => `${name} → ${JSON.stringify(value)}${source === 'ocr' ? ' (by OCR)' : ''}`,
  );
  return html`<tr><td class="mark ${tones[row.status]}">${row.status}</td><td>${rowTitle(row)}</td>
<td class="step">${[...readings, rowNote(row)].filter(Boolean).join('\n')}</td><td class="muted">${row.durationMs !== undefined && inSeconds(row.durationMs)}</td></tr>`;
}

function appOutput(app: AppResult): Html {
  return html`<details ${app.crashed && 'open'}><summary>${app.command.join(' ')} ${badge(app.crashed ? 'bad' : 'plain', describeAppEnding(app))}</summary>
<pre class="scroll" tabindex="0">${app.output || 'It printed nothing.'}</pre></details>`;
}

function flowCard(flow: FlowResult): Html {
  const { status, file, durationMs, failures, steps, apps, kept, healed, rows, outputs, video, warnings } = flow;
  const note = flowNote(flow);
  const hasCourse = steps.length > 0 || failures.some(({ notRun }) => notRun);
  return html`<details class="card flow" ${Boolean(failures.length > 0 || healed || rows || outputs || flow.lacks) && 'open'}>
<summary class="row">${badge(healed && status === 'done' ? 'warn' : tones[status], verdictOf(flow))}${note && !flow.lacks && badge('warn', 'not verified')}<h3>${titleOf(flow)}</h3><small>${file}</small><small class="end">${inSeconds(durationMs)}</small></summary>
<div class="stack">${note && html`<p class="note warn">${note}</p>`}${warnings?.map((warning) => html`<p class="note warn">${warning}</p>`)}
${failures.length > 0 && (hasCourse ? viewer(flow) : failures.map(failureNote))}${healed?.map(healingNote)}${steps.map(({ judged, title }) => judged && judgedNote(judged, title))}
${outputs && html`<h3>Outputs</h3><pre>${describeOutputs(outputs).join('\n')}</pre>`}
${failures.length === 0 && steps.length > 0 && stepTable(steps)}
${video && html`<div class="row"><h3>Video</h3><a href="${href(video)}">video.mp4</a></div><video controls preload="${failures.length > 0 ? 'metadata' : 'none'}" src="${href(video)}"></video>`}
${rows && html`<div class="row"><h3>Rows: ${rowTally(rows)}</h3><a href="./results.csv">results.csv</a></div><table aria-label="Rows">${rows.map(dataRow)}</table>`}
${apps.length > 0 && html`<h3>Apps</h3>${apps.map(appOutput)}`}
${kept.length > 0 && html`<h3>Kept files</h3><div class="row">${kept.map((path) => html`<a href="${href(path)}">${path.replace(/^.*?\/kept\//s, '')}</a>`)}</div>`}
</div></details>`;
}

function scoreCard({ caption, head, rows, total }: Score): Html {
  const line = (cells: string[]): Html => html`<tr>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`;
  return html`<section class="card score stack"><p>${caption}</p><table aria-label="Score"><thead><tr>${head.map((name) => html`<th>${name}</th>`)}</tr></thead>
<tbody>${rows.map(line)}</tbody><tfoot>${line(total)}</tfoot></table></section>`;
}

export function reportPage({ status, flows, startedAt, durationMs, shard }: Results): string {
  const ordered = flows.toSorted((a, b) => Number(a.failures.length === 0) - Number(b.failures.length === 0));
  const score = scoreOf(flows);
  const notRun = flows
    .flatMap(({ failures }) => failures)
    .reduce((count, each) => count + (each.notRun?.length ?? 0), 0);
  const body = html`<main class="stack"><header class="row"><h1>${tally(flows)}</h1>${badge(tones[status], statusWords[status])}</header>
${facts([
  ['Flows', flows.length, shard && `shard ${shard.index} of ${shard.count}`],
  ['Steps', flows.reduce((count, { steps }) => count + steps.length, 0), notRun > 0 && `and ${notRun} not run`],
  ['Time', inSeconds(durationMs)],
  ['Started', `${startedAt.slice(0, 19).replace('T', ' ')} UTC`],
])}
${score && scoreCard(score)}${ordered.map(flowCard)}</main>`;
  return page({ title: `deskhand test: ${tally(flows)}`, body, style: style + viewerStyle, script: viewerScript });
}
