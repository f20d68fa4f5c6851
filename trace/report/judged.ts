// A judge's verdict, in any report. A pass is never green, as it is no check.
import { shorten } from '../../base/text.ts';
import { type Judgement, judgeSpending, verdictWords } from '../judgement.ts';
import { badge, type Html, html, page, relativeAddress, type Tone } from './html.ts';

const tones: Record<Judgement['verdict'], Tone> = { pass: 'info', fail: 'bad', cannot_tell: 'warn' };

export const judgedBadge = (judged: Judgement): Html => badge(tones[judged.verdict], `Judge: ${verdictWords(judged)}`);

/** `about` is what it was asked, where the page does not say so. */
export function judgedNote(judged: Judgement, about?: string): Html {
  const figures = judged.frames.map(({ frame, screenshot, shows }) => {
    const address = relativeAddress(screenshot);
    return html`<figure><a href="${address}"><img src="${address}" alt="Frame ${frame}" loading="lazy"></a>
<figcaption class="text"><b>${frame}${frame.startsWith('R') && ', of the reference'}:</b> ${shows}</figcaption></figure>`;
  });
  return html`<section class="note judged stack ${tones[judged.verdict]}">
<div class="row"><h3>Judge: ${verdictWords(judged)}</h3><small class="end">${judgeSpending(judged)}</small></div>
${about && html`<pre>${about}</pre>`}<ul>${judged.reasons.map((reason) => html`<li class="text">${reason}</li>`)}</ul>
${figures.length > 0 && html`<div class="frames">${figures}</div>`}
${!judged.stopped && html`<small>This is a model's opinion. It verifies nothing, and overrules no check.</small>`}</section>`;
}

/** The report of `deskhand judge`. `remarks` are what must be said beside the verdict. */
export function judgementPage(task: string, judged: Judgement, remarks: string[]): string {
  const body = html`<main class="stack"><div class="row">${judgedBadge(judged)}<small class="end">deskhand judge</small></div>
<h1 class="text">${task}</h1>${remarks.map((remark) => html`<p class="note warn">${remark}</p>`)}${judgedNote(judged)}</main>`;
  return page({ title: `Judge: ${verdictWords(judged)}: ${shorten(task, 80)}`, body });
}
