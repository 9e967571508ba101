import { asArray, asNumber, asObject, type JsonObject } from '@blackbox/core/model/json';

/** How one kind of server tells the context that it runs a model with. */
export interface LocalServer {
  name: string;
  /** From the server's root, which is its base URL less `/v1`. */
  path: string;
  contextIn(body: JsonObject, model: string | null): number | null;
  howToRaise: string;
}

export const LOCAL_SERVERS: LocalServer[] = [
  {
    name: 'llama.cpp',
    path: '/props',
    // That of one slot, which is what a request gets.
    contextIn: (body) => asNumber(asObject(body.default_generation_settings).n_ctx),
    howToRaise: 'start llama-server with a larger --ctx-size',
  },
  {
    name: 'Ollama',
    path: '/api/ps',
    contextIn: (body, model) => asNumber(entryFor(model, body.models, 'name').context_length),
    howToRaise: 'start Ollama with a larger OLLAMA_CONTEXT_LENGTH',
  },
  {
    name: 'LM Studio',
    path: '/api/v0/models',
    contextIn: (body, model) => asNumber(entryFor(model, body.data, 'id').loaded_context_length),
    howToRaise: 'load the model with a larger context length',
  },
  {
    name: 'vLLM',
    path: '/v1/models',
    contextIn: (body, model) => asNumber(entryFor(model, body.data, 'id').max_model_len),
    howToRaise: 'start vLLM with a larger --max-model-len',
  },
];

/** Ollama lists a model that was named with no tag as `:latest`. */
function entryFor(model: string | null, list: unknown, key: string): JsonObject {
  const entries = asArray(list).map(asObject);
  return entries.find((entry) => entry[key] === model || entry[key] === `${model}:latest`) ?? {};
}
