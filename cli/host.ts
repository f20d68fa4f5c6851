// Starts a desktop together with its console, for the commands that need one.
import { writeFileSync } from 'node:fs';
import { RunEnding } from '../agent/ending.ts';
import { codeOf } from '../base/errors.ts';
import { inImage } from '../base/package.ts';
import type { LocalComputer } from '../desktop/local.ts';
import { type LaunchOptions, parseSize, Session } from '../desktop/session.ts';
import { isolation } from '../desktop/system/helpers.ts';
import type { CallService } from '../flow/service/service.ts';
import type { Isolation } from '../protocol/programs.ts';
import type { Service } from '../server/app.ts';
import { listen } from '../server/listen.ts';
import { Tokens } from '../server/tokens.ts';
import { addressFile } from './address-file.ts';
import { rescueStrayFiles } from './stray-files.ts';
import { tell } from './terminal.ts';

export type DesktopFlags = Omit<LaunchOptions, 'size' | 'files' | 'approvalTimeoutMs'> & {
  size?: string;
  port?: number;
  host?: string;
  approvalTimeout?: number;
  notify?: string;
  cdp?: boolean;
};

export type HostedDesktop = {
  computer: LocalComputer;
  service: Service;
  calls?: CallService;
  tokens: Tokens;
  url: string;
  /** The console's address, with its token unless only the token's hash is known. */
  link: string;
  close(): Promise<void>;
};

export const isolationNotes: Record<Isolation, string | undefined> = {
  'separate-users': undefined,
  'one-user':
    'Everything runs as one user, so apps can read this environment. Keep provider keys outside (use --url), and give the tokens as sha256:HASH.',
  native:
    'Running natively: the desktop has its own display and home, but this is no sandbox. Its apps can do all that you can.',
};

type Hosting = {
  /** The console and the API are not what was asked for, so a taken default port is no error, and they load late. */
  isExtra?: boolean;
  callsOn?: (computer: LocalComputer) => Promise<CallService>;
};

export async function hostDesktop(flags: DesktopFlags, { isExtra, callsOn }: Hosting = {}): Promise<HostedDesktop> {
  const size = parseSize(flags.size);
  const tokens = new Tokens(process.env);
  const host = flags.host ?? (inImage ? '0.0.0.0' : '127.0.0.1');
  const listener = await listen(flags.port ?? 8080, host).catch((error: Error) => {
    if (isExtra && flags.port === undefined && codeOf(error.cause) === 'EADDRINUSE') return listen(0, host);
    throw error;
  });
  try {
    // The desktop's programs start while the larger modules load.
    const [session, { LocalComputer }, { serve }, { Notifier }] = await Promise.all([
      Session.start({
        ...flags,
        size,
        files: inImage ? undefined : 'files',
        approvalTimeoutMs: flags.approvalTimeout,
      }),
      import('../desktop/local.ts'),
      import('../server/app.ts'),
      import('./notify.ts'),
      isExtra ? undefined : import('../server/handler.ts'),
    ]);
    const computer = await LocalComputer.on(session);
    const calls = await callsOn?.(computer);
    const service = serve(listener, computer, tokens, { offersCdp: flags.cdp, calls });
    if (!isExtra) await service.warmUp();
    const note = isolationNotes[isolation()];
    if (note) tell(note);
    // A command started by `docker exec` has no parent here, and its desktop is not what the health check is about.
    if (inImage && process.ppid !== 0) writeFileSync(addressFile, listener.url);
    const { url } = listener;
    const link = tokens.console.text ? `${url}/#token=${encodeURIComponent(tokens.console.text)}` : `${url}/`;
    const notifier = new Notifier(flags.notify, url);
    computer.approvals.on('asked', (question) => notifier.asked(question));
    calls?.on('ended', (call) => notifier.called(call));
    service.replays.on('asked', (question) => notifier.asked(question));
    service.runs.on('event', (_id, event) => event.type === 'run.ended' && notifier.ended(event.result));
    void computer.lost.then(({ message }) => service.runs.close(new RunEnding('error', message)));
    const close = async (): Promise<void> => {
      await service.runs.close();
      await service.replays.dismiss();
      // A flow's own files are kept with its report, and a service's with its records.
      await computer.close(
        flags.home || calls || flags.ownFiles !== undefined ? undefined : () => rescueStrayFiles(session),
      );
      await service.close();
    };
    return { computer, service, calls, tokens, url, link, close };
  } catch (error) {
    listener.server.close();
    throw error;
  }
}
