import { basename } from 'node:path';
import { DeskhandError } from '../../base/errors.ts';
import { maxFileMegabytes } from '../../desktop/system/home-files.ts';
import { maxClipboardBytes } from '../../desktop/x/clipboard.ts';
import { route } from '../route.ts';

const file = { mediaType: 'application/octet-stream', maxBytes: maxFileMegabytes * 2 ** 20 };
const text = { mediaType: 'text/plain; charset=utf-8', maxBytes: maxClipboardBytes };

function decodeUtf8(bytes: Buffer): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new DeskhandError('bad_request', 'The text is not UTF-8. Convert it, and send it again.');
  }
}

export const fileRoutes = [
  route({
    method: 'get',
    path: '/v1/files{/*path}',
    summary: "Read a file in the desktop's home, or list a folder",
    details:
      'A folder gives JSON with `entries`, each with its `name`, `type`, `bytes` and `modifiedAt`. The only link that may lead out of the home is ~/files',
    private: true,
    gives: file,
    async handle({ computer, params: { path = '.' }, response }) {
      const content = await computer.machine.session.readFile(path);
      if ('entries' in content) return content;
      response.attachment(basename(path));
      return Buffer.from(content.data.buffer, content.data.byteOffset, content.data.length);
    },
  }),
  route({
    method: 'put',
    path: '/v1/files/*path',
    summary: `Write a file of up to ${maxFileMegabytes} MB in the desktop's home`,
    details: 'Missing folders are made',
    private: true,
    takes: file,
    handle: ({ computer, body, params: { path = '' } }) => computer.machine.session.writeFile(path, body),
  }),
  route({
    method: 'delete',
    path: '/v1/files/*path',
    summary: 'Remove a file or an empty folder',
    private: true,
    handle: ({ computer, params: { path = '' } }) => computer.machine.session.removeFile(path),
  }),
  route({
    method: 'get',
    path: '/v1/clipboard',
    summary: "Read the clipboard's text",
    private: true,
    gives: text,
    handle: async ({ computer }) => computer.machine.secrets.scrub(await computer.clipboard.read()),
  }),
  route({
    method: 'put',
    path: '/v1/clipboard',
    summary: 'Put up to 1 MB of text on the clipboard',
    private: true,
    takes: text,
    handle: ({ computer, body }) => computer.clipboard.write(decodeUtf8(body)),
  }),
];
