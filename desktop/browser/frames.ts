// A page's frames. One that is still to be loaded, hangs or has crashed must not keep the rest from being read.
import type { Frame, Page } from 'playwright-core';
import { unlessAborted } from '../../base/poll.ts';
import { passOver, type Survey, survey } from './in-page.ts';
import type { AriaNode } from './outline.ts';
import { isReplaced } from './tab.ts';

const answerLimitMs = 3000;

/** A frame that is still to be loaded has no address, and would never answer. */
export const isLoaded = (frame: Frame): boolean => frame.parentFrame() === null || frame.url() !== '';

/** What each inner frame says. With `isWhole`, none that has a document is left out. */
export async function surveyFrames(frames: Frame[], isWhole = false): Promise<Map<Frame, Survey>> {
  const limit = isWhole ? undefined : AbortSignal.timeout(answerLimitMs);
  const surveys = new Map<Frame, Survey>();
  const ask = async (frame: Frame): Promise<void> => {
    try {
      surveys.set(frame, await unlessAborted(survey(frame), limit));
    } catch (error) {
      if (!frame.isDetached() && (isWhole || isReplaced(error))) throw error;
    }
  };
  await Promise.all(frames.filter((frame) => frame.parentFrame() && isLoaded(frame)).map(ask));
  return surveys;
}

/** Playwright would wait for every frame. This gives the page without those that do not answer. */
export async function snapshotOf(page: Page, answers: (frame: Frame) => boolean): Promise<AriaNode[]> {
  const isRead = (frame: Frame | null): boolean =>
    !frame?.parentFrame() || (answers(frame) && isRead(frame.parentFrame()));
  const silent = page.frames().filter((frame) => !isRead(frame) && isRead(frame.parentFrame()));
  const restores = await Promise.all(silent.map((frame) => passOver(frame).catch(() => undefined)));
  try {
    return (await page.ariaSnapshotJSON({ mode: 'ai', boxes: true })) as AriaNode[];
  } finally {
    await Promise.allSettled(restores.map(async (restore) => restore?.()));
  }
}

const holdersIn = (nodes: (AriaNode | string)[]): string[] =>
  nodes.flatMap((node) =>
    typeof node === 'string' || !node.children
      ? []
      : [...(node.role === 'iframe' && node.ref ? [node.ref] : []), ...holdersIn(node.children)],
  );

/** Playwright counts a frame's elements from 1 again in each document, so its refs alone would fit the next one. */
export async function visitsIn(
  page: Page,
  snapshot: AriaNode[],
  surveys: Map<Frame, Survey>,
): Promise<Map<string, string>> {
  const visitOf = async (handle: string): Promise<[string, string]> => {
    const [holder] = await page
      .getByRef(handle)
      .elementHandles()
      .catch(() => []);
    const frame = await holder?.contentFrame();
    await holder?.dispose();
    return [handle, (frame && surveys.get(frame)?.visit) ?? ''];
  };
  return new Map(await Promise.all(holdersIn(snapshot).map(visitOf)));
}
