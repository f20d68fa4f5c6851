// Builds a run's report.html from its trace.
import { join, resolve } from 'node:path';
import { usageError } from '../../base/errors.ts';
import { factsOf, writeOutput } from '../../base/files.ts';
import { shorten } from '../../base/text.ts';
import { videoFileOf } from '../video.ts';
import { script, style } from './assets.ts';
import { type Html, html, page } from './html.ts';
import { attention, filmstrip, header, verdictOnRun } from './overview.ts';
import { figure } from './shots.ts';
import { readStory, type Story } from './story.ts';
import { entryView } from './timeline.ts';

function body(story: Story, videos: string[]): Html {
  const { start, entries, lastScreen } = story;
  const video = html`<h2>Video <small>Takeovers are left out</small></h2>
${videos.map((file) => html`<video src="${file}" width="${start.size.width}" controls preload="metadata"></video>`)}`;
  const last =
    lastScreen &&
    html`<section id="last" class="card pair" tabindex="-1">${figure('Last screen', lastScreen, start.size)}</section>`;
  return html`${header(story)}<main>${attention(story)}${filmstrip(story)}${videos.length > 0 && video}
<h2>Timeline <small><kbd>j</kbd> next action, <kbd>k</kbd> previous</small></h2>
<div class="timeline">${entries.map((entry, index) => entryView(entry, index, story))}${last}</div></main>`;
}

/** The trace may be cut off, or still growing. */
export async function buildReport(folder: string): Promise<string> {
  if (!(await factsOf(join(folder, 'trace.jsonl')))) {
    throw usageError(`${folder} holds no trace.jsonl: name one run's folder, such as one in deskhand-runs/.`);
  }
  const story = await readStory(folder);
  const parts = [story.start, ...story.entries.filter(({ type }) => type === 'run.resumed')];
  const videos: string[] = [];
  for (const file of parts.map((_, index) => videoFileOf(index + 1)))
    if ((await factsOf(join(folder, file)))?.bytes) videos.push(file);
  const title = `${verdictOnRun(story)[1]}: ${shorten(story.start.task, 80)}`;
  return page({ title, body: body(story, videos), style, script });
}

/** Gives the report's path. */
export async function writeReport(folder: string): Promise<string> {
  const path = resolve(folder, 'report.html');
  await writeOutput(path, await buildReport(folder));
  return path;
}
