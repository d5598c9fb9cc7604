"""sumkit in LangChain, in LlamaIndex and for agents. Each needs its own extra."""
