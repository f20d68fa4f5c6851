// Gives files from ~/files to a page's file field.
import { basename, posix } from 'node:path';
import { DeskhandError } from '../../base/errors.ts';
import { quote } from '../../base/text.ts';
import type { ActionOf } from '../../protocol/actions.ts';
import { browserLimits, describeElement } from '../../protocol/browser.ts';
import type { Session } from '../session.ts';
import type { Browser } from './browser.ts';
import { onlyMatch, tabOf } from './elements.ts';
import { controlOf, describe } from './in-page.ts';

/** With no type, Playwright takes it from the name. */
type Payload = { name: string; mimeType: string; buffer: Buffer };

export async function payloadOf(session: Session, given: string): Promise<Payload> {
  const { home, id } = session.info;
  const inHome = given.startsWith(`${home}/`)
    ? `~${given.slice(home.length)}`
    : given.replace(/^\/files\//, '~/files/');
  const path = posix.normalize(/^[~/]/.test(inHome) ? inHome : `~/files/${inHome}`);
  if (!path.startsWith('~/files/'))
    throw new DeskhandError('forbidden', `Only files in ~/files can be uploaded, and ${quote(given)} is not there.`);
  const content = await session.keeper.call('readShared', id, path);
  if ('entries' in content) throw new DeskhandError('bad_request', `${path} is a folder. Name the files in it.`);
  return { name: basename(path), mimeType: '', buffer: Buffer.from(content.data) };
}

export async function upload(
  browser: Browser,
  { element, files }: ActionOf<'upload'>,
  signal: AbortSignal,
): Promise<void> {
  const payloads: Payload[] = [];
  for (const file of files) {
    payloads.push(await payloadOf(browser.parts.session, file));
    if (payloads.reduce((bytes, { buffer }) => bytes + buffer.length, 0) >= browserLimits.uploadMegabytes * 2 ** 20)
      throw new DeskhandError(
        'too_large',
        `An upload carries less than ${browserLimits.uploadMegabytes} MB. For more, click the field and use its file chooser.`,
      );
  }
  const tab = await tabOf(browser, element);
  const field = await tab.ask(async (page) => {
    const input = await controlOf(await onlyMatch(page, tab, element), true);
    const facts = await describe(input);
    const refuse = (why: string): DeskhandError =>
      new DeskhandError('wrong_kind', `${describeElement(element)} ${why}.`);
    if (facts?.type !== 'file')
      throw refuse('is not a file field. If it opens a file chooser, click it and type the path there');
    if (files.length > 1 && !facts.takesSeveral) throw refuse('takes only one file');
    if (await input.isDisabled()) throw refuse('is disabled');
    return input;
  }, signal);
  await tab.askOnce(() => field.setInputFiles(payloads, { timeout: browserLimits.answerMs }), signal);
}
