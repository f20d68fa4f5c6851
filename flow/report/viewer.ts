// A flow's steps as a list and, if it has failed, beside the picture of the one that is chosen.
import { posix } from 'node:path';
import { grow } from '../../base/geometry.ts';
import { badge, type Html, type HtmlContent, html, relativeAddress as href } from '../../trace/report/html.ts';
import {
  type Failure,
  type FlowResult,
  type NotRun,
  type StepPicture,
  type StepResult,
  unpictured,
} from '../results.ts';
import { tones } from './tones.ts';
import { inSeconds, placeOf, stepTitle } from './words.ts';

/** One line of the list: a step that ran, with the failure that it caused, or a failure elsewhere, or a step that did not run. */
type Entry = { step?: StepResult; failure?: Failure; notRun?: NotRun };

const placeIn = (entry: Pick<Failure, 'file' | 'line' | 'passes'>): string =>
  placeOf({ ...entry, file: posix.basename(entry.file) });

function figure(path: string, caption: string): Html {
  return html`<figure><small>${caption}</small><a href="${href(path)}"><img src="${href(path)}" alt="${caption}" loading="lazy"></a></figure>`;
}

function rings({ width, height, rings: boxes }: StepPicture): Html {
  const shapes = boxes
    .map((box) => grow(box, 3))
    .map((box) => html`<rect x="${box.x}" y="${box.y}" width="${box.width}" height="${box.height}" rx="6"/>`);
  return html`<svg viewBox="0 0 ${width} ${height}" aria-hidden="true"><g class="halo">${shapes}</g><g class="ring">${shapes}</g></svg>`;
}

function shot(path: string, caption: string, picture?: StepPicture): Html {
  const size = picture && html` width="${picture.width}" height="${picture.height}"`;
  return html`<figure><small>${caption}</small><a class="shot" href="${href(path)}"><img src="${href(path)}" alt="${caption}"${size}>${picture && rings(picture)}</a></figure>`;
}

const ownShot = (picture: StepPicture): Html =>
  shot(picture.path, picture.when === 'before' ? 'Just before its input' : 'At its end', picture);

function headline(failure: Failure): Html {
  return html`<div class="row"><h3 class="text">${failure.title}</h3>${badge('bad', failure.code)}<small class="end">${placeOf(failure)}</small></div>
<pre>${failure.message}</pre>`;
}

const treeOf = ({ tree }: Failure): HtmlContent =>
  tree && html`<div><small>The tree at the failure</small><pre class="scroll" tabindex="0">${tree}</pre></div>`;

const differences = ({ pictures = [] }: Failure): Html[] => pictures.map((path) => figure(path, posix.basename(path)));

const atFailure = 'The screen at the failure';

/** For a flow that has no steps to show. */
export function failureNote(failure: Failure): Html {
  return html`<section class="note bad">${headline(failure)}
<div class="evidence">${failure.screenshot && figure(failure.screenshot, atFailure)}${treeOf(failure)}${differences(failure)}</div></section>`;
}

function stepCells(step: StepResult): Html {
  const { healed, status, depth, read, notes, run, durationMs } = step;
  const reading =
    read && ` → ${read.isSummary ? read.value : JSON.stringify(read.value)}${read.source === 'ocr' ? ' (by OCR)' : ''}`;
  const isHealed = healed && status === 'ok';
  return html`<td class="mark ${isHealed ? 'warn' : tones[status]}">${isHealed ? 'healed' : status}</td>
<td class="step">${'  '.repeat(depth)}${stepTitle(step)}${reading}${notes?.map((note) => html`\n<span class="muted">${note}</span>`)}${run && html` <a href="${href(run)}">The model's run</a>`}</td>
<td class="muted place">${placeIn(step)}</td><td class="muted">${inSeconds(durationMs)}</td>`;
}

export const stepTable = (steps: StepResult[]): Html =>
  html`<table aria-label="Steps">${steps.map((step) => html`<tr>${stepCells(step)}</tr>`)}</table>`;

function entriesOf({ steps, failures }: FlowResult): Entry[] {
  const ran: Entry[] = steps.map((step) => ({ step }));
  const below = new Map<number, Entry[]>();
  for (const failure of failures) {
    const { file, line, afterSteps } = failure;
    const isCause = ({ step, failure: taken }: Entry): boolean =>
      !taken && step?.status === 'failed' && step.file === file && step.line === line;
    // Earlier releases did not say where among the steps a failure came.
    const cause = afterSteps === undefined ? ran.find(isCause) : ran.slice(0, afterSteps).findLast(isCause);
    if (cause) cause.failure = failure;
    const at = Math.min(afterSteps ?? ran.length, ran.length);
    const notRun = (failure.notRun ?? []).map((each) => ({ notRun: each }));
    below.set(at, [...(below.get(at) ?? []), ...(cause ? [] : [{ failure }]), ...notRun]);
  }
  return [...(below.get(0) ?? []), ...ran.flatMap((entry, at) => [entry, ...(below.get(at + 1) ?? [])])];
}

function otherCells(tone: string, mark: string, entry: Failure | NotRun, depth = 0): Html {
  return html`<td class="mark ${tone}">${mark}</td><td class="step">${'  '.repeat(depth)}${entry.title}</td><td class="muted place">${placeIn(entry)}</td><td></td>`;
}

/** A step's panel is a template, so that its picture loads only when it is chosen. */
function row({ step, failure, notRun }: Entry): HtmlContent {
  if (notRun) return html`<tr class="not-run">${otherCells('plain', 'not run', notRun, notRun.depth)}</tr>`;
  if (!step) return failure && html`<tr data-failure>${otherCells('bad', 'failed', failure)}</tr>`;
  const { startMs, videoMs, picture, error } = step;
  const times = html`${startMs !== undefined && html` data-start="${inSeconds(startMs)}"`}${videoMs !== undefined && html` data-video="${videoMs / 1000}"`}`;
  if (failure) return html`<tr data-failure${times}>${stepCells(step)}</tr>`;
  const panel = html`${error && html`<pre class="note bad">${error.code}: ${error.message}</pre>`}${picture && ownShot(picture)}`;
  const absent = unpictured.has(step.kind) && html` data-absent="This step does not look at the screen."`;
  return html`<tr${times}${absent}>${stepCells(step)}${(error ?? picture) && html`<template>${panel}</template>`}</tr>`;
}

function failurePanel({ step, failure }: Entry): HtmlContent {
  if (!failure) return undefined;
  const { screenshot } = failure;
  const picture = step?.picture;
  // One from the step's end is of the same moment as the failure's, and lends that its rings.
  const isSame = screenshot !== undefined && picture?.when === 'after';
  return html`<section class="failure stack"><div class="note bad">${headline(failure)}</div>
${screenshot && html`<figure><small>${atFailure}</small><a class="shot" href="${href(screenshot)}"><img src="${href(screenshot)}" alt="${atFailure}" loading="lazy">${isSame && rings(picture)}</a></figure>`}
${treeOf(failure)}${differences(failure)}${picture && !isSame && ownShot(picture)}</section>`;
}

export function viewer(flow: FlowResult): Html {
  const entries = entriesOf(flow);
  return html`<div class="viewer"><div class="list"><table aria-label="Steps">${entries.map(row)}</table></div>
<div class="stage stack"><div class="row bar" hidden><button data-by="-1" aria-label="The step before">←</button><button data-by="1" aria-label="The next step">→</button>
<span class="muted where" aria-live="polite"></span><button class="end play" hidden>Show in the video</button></div>
${entries.map(failurePanel)}<div class="chosen stack"></div></div></div>`;
}
