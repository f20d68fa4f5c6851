// MCP on stdio. Stdout carries the protocol and nothing else.
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { connectionTo } from '../server/mcp/server.ts';
import { type DesktopChoice, useDesktop } from './desktop.ts';
import { watchSignals } from './signals.ts';
import { tell } from './terminal.ts';

export async function mcpCommand(flags: DesktopChoice): Promise<void> {
  const interruption = watchSignals();
  // The client's first messages are answered while the desktop starts.
  const starting = useDesktop(flags);
  const computer = starting.then((desktop) => desktop.computer);
  const { server, ended } = connectionTo(computer, '.');
  const broken = computer.then(async () => {
    const { hosted } = await starting;
    throw await (hosted?.computer.lost ?? new Promise<never>(() => undefined));
  });
  const stop = (): void => void server.close();
  interruption.signal.addEventListener('abort', stop);
  process.stdin.once('end', stop).once('error', stop);
  process.stdout.once('error', stop);
  server.onerror = ({ message }) => tell(`MCP: ${message}`);
  try {
    await Promise.race([server.connect(new StdioServerTransport()).then(() => ended), broken]);
    if (interruption.signal.aborted) process.exitCode = interruption.exitCode();
  } finally {
    await server.close();
    process.stdin.destroy();
    await (await starting).close();
  }
}
