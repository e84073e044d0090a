// Runs inside pi. Tells it of the model behind Oz's relay, with what pi's own catalogue knows of that vendor.
import { getModels, getProviders } from "@earendil-works/pi-ai/compat";

const { OZ_MODEL_URL, OZ_MODEL_SOURCE, OZ_MODEL, OZ_PROVIDER, OZ_CONTEXT } = process.env;
// Google documents this for a call whose own signature is lost.
const UNSIGNED = { google: { thought_signature: "skip_thought_signature_validator" } };

// The catalogue's entry for the model at that address, or else the API of another model there.
function atVendor(id) {
  const there = getProviders()
    .flatMap((provider) => getModels(provider))
    .filter(({ baseUrl }) => baseUrl && `${OZ_MODEL_SOURCE}/`.startsWith(`${baseUrl}/`));
  const known = there.find((model) => model.id === id);
  const { api, baseUrl } = known ?? there.find((model) => model.api === "openai-completions") ?? there[0] ?? {};
  if (!api) return null;
  const { reasoning = false, thinkingLevelMap, compat, contextWindow, maxTokens } = known ?? {};
  // Other vendors' clients add the end of the address, such as /v1, themselves.
  const added = api.startsWith("openai-") ? 0 : OZ_MODEL_SOURCE.length - baseUrl.length;
  const relayed = OZ_MODEL_URL.slice(0, OZ_MODEL_URL.length - added);
  return { api, baseUrl: relayed, reasoning, thinkingLevelMap, compat, contextWindow, maxTokens };
}

// A gateway or a local server, where only the model's name can tell.
function elsewhere(id) {
  // From GPT-5.6 on, chat completions take no tools.
  if (/^gpt-(5\.([6-9]|\d\d)|[6-9])/.test(id)) return { api: "openai-responses" };
  if (/stral/.test(id) && OZ_MODEL_URL.endsWith("/v1") && getModels("mistral").some((model) => model.id === id)) {
    return { api: "mistral-conversations", baseUrl: OZ_MODEL_URL.slice(0, -"/v1".length) };
  }
  // Many servers refuse or ignore the fields that only OpenAI has.
  const plain = { supportsStore: false, maxTokensField: "max_tokens" };
  return { api: "openai-completions", compat: /^(gpt-\d|o\d)/.test(id) ? undefined : plain };
}

// Gemini refuses a tool's result unless the call comes back with its signature, which pi does not keep on this API.
function keepSignatures(pi) {
  const signatures = new Map();
  pi.on("provider_stream_event", ({ data }) => {
    for (const call of data?.choices?.[0]?.delta?.tool_calls ?? []) {
      if (call.extra_content) signatures.set(call.id, call.extra_content);
    }
  });
  pi.on("before_provider_request", ({ payload }) => {
    for (const message of payload.messages ?? []) {
      for (const [at, call] of (message.tool_calls ?? []).entries()) {
        const signature = signatures.get(call.id) ?? (at === 0 && /gemini/i.test(OZ_MODEL) && UNSIGNED);
        if (signature) call.extra_content = signature;
      }
    }
    return payload;
  });
}

// Gemini gives every call the same index, so pi would join them. A new id with a name begins a new one.
function numberCalls(pi) {
  const latest = new Map();
  let count = 0;
  pi.on("provider_stream_event", ({ data }) => {
    for (const call of data?.choices?.[0]?.delta?.tool_calls ?? []) {
      const last = latest.get(call.index);
      const begins = !last || (call.id && call.id !== last.id && call.function?.name);
      if (begins) latest.set(call.index, { id: call.id, number: count++ });
      call.index = latest.get(call.index).number;
    }
  });
}

export default function (pi) {
  const apiKey = "$OZ_MODEL_KEY";
  if (OZ_PROVIDER) pi.registerProvider(OZ_PROVIDER, { apiKey });
  if (!OZ_MODEL_URL) return;
  const { api, baseUrl = OZ_MODEL_URL, ...known } = atVendor(OZ_MODEL) ?? elsewhere(OZ_MODEL);
  const contextWindow = Number(OZ_CONTEXT) || known.contextWindow || 200000;
  const maxTokens = Math.min(known.maxTokens ?? 16384, Math.floor(contextWindow / 4));
  const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const model = { id: OZ_MODEL, name: OZ_MODEL, reasoning: false, input: ["text", "image"], cost, ...known };
  pi.registerProvider("oz", { baseUrl, apiKey, api, models: [{ ...model, contextWindow, maxTokens }] });
  if (api !== "openai-completions") return;
  keepSignatures(pi);
  numberCalls(pi);
}
