// The servers' rules for compaction and replay. Each case spoils, in one way, a request that a server took from us.
import sharp from 'sharp';
import { expect, it } from 'vitest';
import { startModelServer } from './index.ts';
import { busyModel, startLongRun } from './long-run.ts';
import { PromptCache } from './prompt.ts';

const size = { width: 1280, height: 800 };
const image = sharp({ create: { ...size, channels: 3, background: 'red' } });
const picture = { ...size, png: await image.png().toBuffer() };
const paths = {
  anthropic: '/v1/messages',
  openai: '/responses',
  gemini: '/v1/interactions',
  'chat-grid': '/chat/completions',
};
const compactionBlock = /\{"type":"compaction".*?\}/;

it.each<[keyof typeof paths, from: string | RegExp, to: string, complaint: string]>([
  ['anthropic', ',"anthropic-beta":"compact-2026-09-04"', '', 'needs the beta'],
  ['anthropic', 'compact-2026-09-04', 'compact-2026-01-12', 'Unexpected anthropic-beta'],
  ['anthropic', 'Forty', 'Fifty', 'compaction_content_mismatch'],
  ['anthropic', '"signature_', '"forged_', 'compaction_signature_invalid'],
  ['anthropic', compactionBlock, '$&,$&', 'compaction_block_ambiguous'],
  ['anthropic', compactionBlock, '{"type":"text","text":"Hi"},$&', 'compaction_block_misplaced'],
  ['anthropic', '"type":"compaction"', '$&,"note":1', 'note'],
  ['anthropic', '"messages"', '"context_management":{},$&', 'context_management'],
  ['openai', /,"encrypted_content":"\w+"/g, '', 'not persisted'],
  ['openai', /\{"type":"reasoning".*?\},/g, '', 'without its reasoning'],
  ['openai', '"actions"', '"pending_safety_checks":[],$&', 'pending_safety_checks'],
  ['openai', '"actions"', '"action":{},$&', 'exactly one of'],
  ['openai', '"button":"left"', '"button":"right"', 'prefix_mismatch'],
  ['openai', /,"image":\{.*?\}/, '', 'context_compression'],
  ['openai', '"input"', '"previous_response_id":"resp_1",$&', 'previous_response_not_found'],
  ['gemini', /\{"type":"thought".*?\]\},/g, '', 'missing a thought_signature'],
  ['gemini', /"signature_/g, '"forged_', 'Corrupted'],
  ['gemini', 'Forty', 'Fifty', 'behind a thought signature'],
  ['gemini', '"input"', '"previous_interaction_id":"interaction_1",$&', 'store is false'],
  ['chat-grid', '"content":"OK"', '"content":[{"type":"image_url"}]', 'must be text'],
  ['chat-grid', /\{"role":"tool".*?\},/, '', 'has no tool message'],
  ['chat-grid', '"arguments":"{', '"arguments":"{{', 'JSON object'],
  ['chat-grid', '1000x1000', '1280x800', 'told to aim'],
])('the %s server rejects %s as %j', async (name, from, to, complaint) => {
  await using server = await startModelServer(name, busyModel(name));
  const { turns } = await startLongRun(server, { pictures: [picture], store: false, budget: { images: 6 } });
  await turns(8);
  expect(server.violations).toEqual([]);
  const { body, headers: { host: _host, connection: _connection, 'content-length': _length, ...headers } = {} } =
    server.requests.at(-1) ?? {};
  const spoiled = JSON.parse(JSON.stringify({ headers, body }).replace(from, to));
  const response = await fetch(server.url + paths[name], {
    method: 'POST',
    headers: spoiled.headers,
    body: JSON.stringify(spoiled.body),
  });
  expect([400, 404]).toContain(response.status);
  expect(await response.text()).toContain(complaint);
});

const pieces = (count: number, first = 'a') =>
  Array.from({ length: count }, (_, index) => ({
    digest: index ? String(index) : first,
    tokens: 10,
    images: 0,
    words: '',
  }));

it('caches an unchanged prefix of enough tokens, and nothing after a change', () => {
  const cache = new PromptCache(30);
  const read = [pieces(2), pieces(4), pieces(6), pieces(6, 'b')].map((prompt) => cache.count(prompt).cacheReadTokens);
  expect(read).toEqual([0, 0, 40, 0]);
});

it.each([
  [[23], 50],
  [[24], 0],
  [[4, 24], 50],
])('looks 20 blocks back from breakpoints %j', (breakpoints, cacheReadTokens) => {
  const cache = new PromptCache(0);
  cache.count(pieces(5), [4]);
  expect(cache.count(pieces(25), breakpoints)).toMatchObject({ cacheReadTokens });
});
