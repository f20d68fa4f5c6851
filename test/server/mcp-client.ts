// The SDK's own client, on either transport.
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { CallToolResultSchema } from '@modelcontextprotocol/sdk/types.js';
import { expect } from 'vitest';
import { compileCache, mainScript, tokens } from '../support/cli.ts';

export async function clientOn(transport: Transport) {
  const client = new Client({ name: 'test', version: '1' });
  const faults: Error[] = [];
  client.onerror = (error) => void faults.push(error);
  await client.connect(transport);
  const call = async (name: string, args: Record<string, unknown> = {}, signal?: AbortSignal) => {
    const { content, isError } = CallToolResultSchema.parse(
      await client.callTool({ name, arguments: args }, undefined, { signal }),
    );
    return {
      isError,
      text: content.flatMap((part) => (part.type === 'text' ? [part.text] : [])).join('\n'),
      images: content.flatMap((part) => (part.type === 'image' ? [Buffer.from(part.data, 'base64')] : [])),
    };
  };
  /** A call that must succeed, also on a machine too busy for the five seconds that `act` waits by default. */
  const ok = async (name: string, args: Record<string, unknown> = {}) => {
    const result = await call(name, name === 'act' ? { timeoutMs: 30_000, ...args } : args);
    expect(result.isError, result.text).toBe(false);
    return result;
  };
  return { client, faults, call, ok, [Symbol.asyncDispose]: () => client.close() };
}

export type McpClient = Awaited<ReturnType<typeof clientOn>>;

export function overHttp(url: string, token = tokens.driver) {
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  return clientOn(new StreamableHTTPClientTransport(new URL('/mcp', url), { requestInit }));
}

export async function overStdio(args: string[], cwd: string, env: Record<string, string> = {}, script = mainScript) {
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [script, 'mcp', ...args],
    cwd,
    env: { ...compileCache, ...env },
    stderr: 'pipe',
  });
  let stderr = '';
  transport.stderr?.on('data', (chunk) => {
    stderr += chunk;
  });
  return { ...(await clientOn(transport)), stderr: () => stderr };
}
