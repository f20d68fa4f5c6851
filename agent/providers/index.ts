import type { AdapterName } from '../models.ts';
import type { Conversation, ConversationOptions } from '../provider.ts';

// Each SDK takes a few hundred milliseconds to import, so only the chosen one is loaded.
const adapters = {
  anthropic: async () => (await import('./anthropic/conversation.ts')).AnthropicConversation,
  openai: async () => (await import('./openai/conversation.ts')).OpenAIConversation,
  gemini: async () => (await import('./gemini/conversation.ts')).GeminiConversation,
  chat: async () => (await import('./chat/conversation.ts')).ChatConversation,
};

export async function openConversation(provider: AdapterName, options: ConversationOptions): Promise<Conversation> {
  const Adapter = await adapters[provider]();
  return new Adapter({ ...options, model: options.hosting?.name ?? options.model });
}
