import { describe, expect, test } from 'vitest';
import { chooseModel, costUsd, findModel, knownModels, providers } from '../../agent/models.ts';

const none = { inputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0, outputTokens: 0 };
const usageError = (message: RegExp) =>
  expect.objectContaining({ code: 'usage', message: expect.stringMatching(message) });

describe('findModel', () => {
  test('lists each id once, and a priced default for each provider', () => {
    expect(new Set(knownModels.map((model) => model.id)).size).toBe(knownModels.length);
    for (const [provider, { defaultModel }] of Object.entries(providers)) {
      expect(findModel(defaultModel)).toMatchObject({ provider, price: expect.anything() });
    }
  });

  test.each([
    ['claude-sonnet-9', 'anthropic', 'pixels'],
    ['claude-opus-4-8-20260501', 'anthropic', 'pixels'],
    ['gpt-5.4', 'openai', 'pixels'],
    ['gpt-7-nova', 'openai', 'pixels'],
    ['gemini-3.6-flash', 'gemini', 'grid'],
    ['gemini-10-pro', 'gemini', 'grid'],
  ])('runs the unlisted %s with no price and no effort', (id, provider, coordinates) => {
    const model = findModel(id);
    expect(model).toEqual({ id, provider, coordinates, imageLimits: expect.anything() });
    expect(costUsd(model, none)).toBeNull();
  });

  test.each([
    'claude-3-5-sonnet-20241022',
    'claude-sonnet-4-20250514',
    'claude-haiku-4-5',
    'claude-opus-4-7',
    'computer-use-preview',
    'gpt-4o',
    'gpt-5',
    'gpt-5.2-pro',
    'o3',
    'gemini-2.5-computer-use-preview-10-2025',
    'gemini-3-flash-preview',
    'gemini-3.1-pro-preview',
  ])('refuses %s, and names a newer model', (id) => {
    expect(() => findModel(id)).toThrow(usageError(/current computer-use protocol.*--model \S+\.$/));
  });

  test.each(['llama-4', 'sonnet', ''])('refuses "%s", whose provider cannot be told', (id) => {
    expect(() => findModel(id)).toThrow(usageError(/starts with claude-, gpt- or gemini-/));
  });
});

describe('chooseModel', () => {
  const keys = { ANTHROPIC_API_KEY: 'a', OPENAI_API_KEY: 'o', GEMINI_API_KEY: 'g' };
  const baseUrl = 'http://localhost:11434/v1';

  test("takes any id to a base URL, with no price and no vendor's key", () => {
    const model = { id: 'gpt-6.2-sol', provider: 'chat', coordinates: 'grid', imageLimits: expect.anything() };
    expect(chooseModel(model.id, keys, { baseUrl })).toEqual({ model, apiKey: '', baseUrl });
    expect(chooseModel('holo', { DESKHAND_MODEL_KEY: 'k' }, { baseUrl, coordinates: 'pixels' })).toMatchObject({
      model: { coordinates: 'pixels' },
      apiKey: 'k',
    });
  });

  test.each([
    ['claude-sonnet-5-6', 'max'],
    ['gpt-6.1-terra', 'none'],
    ['gemini-10-pro', 'minimal'],
  ])('sets the effort of %s to %s', (id, effort) => {
    expect(chooseModel(id, keys, { effort }).model.effort).toBe(effort);
  });

  test.each([
    [undefined, { baseUrl }, /needs a model/],
    ['holo', { baseUrl: 'localhost:11434' }, /^--base-url must be an http/],
    [undefined, { coordinates: 'grid' }, /is for a model on --base-url/],
    ['gpt-6.2-sol', { effort: 'none' }, /give --effort low, medium, high, xhigh or max/],
    ['gemini-4-carbon', { effort: 'xhigh' }, /give --effort low, medium or high/],
  ] as const)('refuses %s with %j', (id, options, message) => {
    expect(() => chooseModel(id, keys, options)).toThrow(usageError(message));
  });

  test.each([
    [{ ANTHROPIC_API_KEY: 'a', OPENAI_API_KEY: 'o' }, 'claude-sonnet-5-6', 'a'],
    [{ ANTHROPIC_API_KEY: ' \n', OPENAI_API_KEY: ' o\r\n' }, 'gpt-6.2-sol', 'o'],
    [{ OPENAI_API_KEY: '', GEMINI_API_KEY: 'g', GOOGLE_GEMINI_BASE_URL: '' }, 'gemini-4-hydrogen', 'g'],
  ])('lets the key pick in %j', (env, id, apiKey) => {
    expect(chooseModel(undefined, env)).toStrictEqual({ model: findModel(id), apiKey });
  });

  test("takes the key and host of the named model's provider", () => {
    const env = { ANTHROPIC_API_KEY: 'a', OPENAI_API_KEY: 'o', OPENAI_BASE_URL: 'http://localhost:1/v1' };
    expect(chooseModel('gpt-6-luna', env)).toMatchObject({ apiKey: 'o', baseUrl: 'http://localhost:1/v1' });
  });

  test('names the variable that is missing', () => {
    expect(() => chooseModel(undefined, {})).toThrow(usageError(/ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY/));
    expect(() => chooseModel('gemini-4-neon', { OPENAI_API_KEY: 'o' })).toThrow(usageError(/set GEMINI_API_KEY/));
  });

  test.each(['secret\nmore', 'secret…', 'Bearer secret'])('refuses the key %j without repeating it', (key) => {
    expect(() => chooseModel(undefined, { OPENAI_API_KEY: key })).toThrow(usageError(/^OPENAI_API_KEY (?!.*secret)/s));
  });

  test.each(['localhost:8080', 'no address', 'https://me:secret@localhost'])('refuses the host %j', (host) => {
    const env = { ANTHROPIC_API_KEY: 'a', ANTHROPIC_BASE_URL: host };
    expect(() => chooseModel(undefined, env)).toThrow(usageError(/^ANTHROPIC_BASE_URL (?!.*secret)/));
  });
});

describe('costUsd', () => {
  test('prices each of the four parts', () => {
    const usage = { inputTokens: 1000, cacheReadTokens: 20_000, cacheWriteTokens: 4000, outputTokens: 500 };
    expect(costUsd(findModel('claude-sonnet-5-6'), usage)).toBeCloseTo(0.002 + 0.002 + 0.01 + 0.005, 9);
  });

  test.each([
    ['claude-haiku-5-5', 100_000, 0.001 + 0.0005],
    ['claude-haiku-5-5', 100_001, (0.00100001 + 0.0005) * 5],
    ['gpt-6.2-sol', 272_000, 0.0272 + 0.01],
    ['gpt-6.2-sol', 300_000, 0.03 * 2 + 0.01 * 1.5],
  ])('counts cached tokens toward the long-context tier of %s (%i)', (id, cacheReadTokens, cost) => {
    expect(costUsd(findModel(id), { ...none, cacheReadTokens, outputTokens: 1000 })).toBeCloseTo(cost, 9);
  });

  test('follows an announced price change from its first moment', () => {
    const model = findModel('gemini-3.8-flash');
    const usage = { ...none, inputTokens: 1e6, outputTokens: 1e6 };
    expect(costUsd(model, usage, new Date('2026-12-31T23:59:59Z'))).toBe(4.5);
    expect(costUsd(model, usage, new Date('2027-01-01T00:00:00Z'))).toBe(9);
  });
});
