// Downloads land in ~/files. Each has a name of Chromium's until it is whole, and then never replaces a file.
import { messageOf } from '../../base/errors.ts';
import type { BrowserParts } from './parts.ts';
import type { CdpMessage, Pipe } from './pipe.ts';

type Begun = { guid: string; url: string; suggestedFilename: string };
type Progress = { guid: string; state: 'inProgress' | 'completed' | 'canceled'; receivedBytes: number };

export class Downloads {
  /** How many there have been. */
  count = 0;
  readonly #parts: BrowserParts;
  readonly #running = new Map<string, { id: string; url: string; name: string; hasEnded?: true }>();

  static async follow(pipe: Pipe, parts: BrowserParts): Promise<Downloads> {
    const downloads = new Downloads(parts);
    pipe.on('event', (event) => downloads.#hear(event));
    const downloadPath = `${parts.session.info.home}/files`;
    await pipe.call('Browser.setDownloadBehavior', { behavior: 'allowAndName', downloadPath, eventsEnabled: true });
    return downloads;
  }

  private constructor(parts: BrowserParts) {
    this.#parts = parts;
  }

  get isBusy(): boolean {
    return this.#running.size > 0;
  }

  #hear({ method, params }: CdpMessage): void {
    if (method === 'Browser.downloadWillBegin') this.#begin(params as Begun);
    if (method === 'Browser.downloadProgress') void this.#progress(params as Progress);
  }

  #begin({ guid, url, suggestedFilename }: Begun): void {
    const { changes } = this.#parts;
    // A data address is the file itself.
    const download = { id: changes.nextId('download'), url: url.replace(/^(data:[^,]{0,100}).*/s, '$1') };
    this.count++;
    this.#running.set(guid, { ...download, name: suggestedFilename });
    changes.add({ type: 'download_started', ...download });
  }

  async #progress({ guid, state, receivedBytes: bytes }: Progress): Promise<void> {
    const { changes, session, privacy } = this.#parts;
    const download = this.#running.get(guid);
    if (!download || download.hasEnded || state === 'inProgress') return;
    download.hasEnded = true;
    const { id, url, name } = download;
    try {
      if (state === 'canceled') throw new Error('It was cut off or cancelled.');
      const path = await session.keeper.call('nameDownload', session.info.id, guid, privacy.scrub(name));
      changes.add({ type: 'download_completed', id, url, path, bytes });
    } catch (error) {
      changes.add({ type: 'download_failed', id, url, error: messageOf(error) });
    }
    this.#running.delete(guid);
  }
}
