import { randomUUID } from "node:crypto";
import type { ChatCompletion } from "openai/resources/chat/completions";
import { z } from "zod";

export const chatRequestSchema = z.looseObject({
  model: z.string().optional(),
  messages: z.array(z.looseObject({ role: z.string(), content: z.string() })).min(1),
  system: z.array(z.looseObject({ text: z.string() })).optional(),
  max_tokens: z.number().optional(),
  max_completion_tokens: z.number().optional(),
  temperature: z.number().optional(),
  reasoning_effort: z.string().optional(),
  response_format: z.looseObject({ type: z.string() }).optional(),
});
export type ChatRequest = z.infer<typeof chatRequestSchema>;

const CHARACTERS_PER_TOKEN = 4;

export const countTokens = (text: string): number => Math.ceil(text.length / CHARACTERS_PER_TOKEN);

export const capOf = (body: ChatRequest): number | undefined => body.max_completion_tokens ?? body.max_tokens;

interface Generation {
  model: string;
  prompt: string;
  reply: string;
  reasoningTokens: number;
}

/** Reasoning is taken from the cap first, and the reply is cut to what is left. */
export function completion({ model, prompt, reply, reasoningTokens }: Generation, cap = Infinity): ChatCompletion {
  const reasoning = Math.min(reasoningTokens, cap);
  const content = reply.slice(0, (cap - reasoning) * CHARACTERS_PER_TOKEN);
  const [input, output] = [countTokens(prompt), reasoning + countTokens(content)];
  return {
    id: `chatcmpl-${randomUUID()}`,
    object: "chat.completion",
    created: Math.floor(Date.now() / 1000),
    model,
    choices: [
      {
        index: 0,
        message: { role: "assistant", content, refusal: null },
        finish_reason: reasoningTokens + countTokens(reply) > cap ? "length" : "stop",
        logprobs: null,
      },
    ],
    usage: {
      prompt_tokens: input,
      completion_tokens: output,
      total_tokens: input + output,
      completion_tokens_details: { reasoning_tokens: reasoning },
    },
  };
}

/** The same reply as the Messages API gives it. */
export function asMessage({ model, choices: [choice], usage }: ChatCompletion): object {
  const hasReasoned = Boolean(usage?.completion_tokens_details?.reasoning_tokens);
  const thinking = hasReasoned ? [{ type: "thinking", thinking: "Simulated." }] : [];
  return {
    type: "message",
    role: "assistant",
    model,
    content: [...thinking, { type: "text", text: choice?.message.content }],
    stop_reason: choice?.finish_reason === "length" ? "max_tokens" : "end_turn",
    usage: { input_tokens: usage?.prompt_tokens, output_tokens: usage?.completion_tokens },
  };
}

/** The text that a judge was shown under a tag such as `response_A`; empty when there is none. */
export function section(prompt: string, tag: string): string {
  const [opening, end] = [`<${tag}>\n`, prompt.lastIndexOf(`\n</${tag}>`)];
  const start = prompt.lastIndexOf(opening, end);
  return start < 0 || end < 0 ? "" : prompt.slice(start + opening.length, end);
}
