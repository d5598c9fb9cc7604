"""sumkit's filter as a LlamaIndex node postprocessor."""

from sumkit.errors import require

require("llama_index.core", "llamaindex")

from llama_index.core import Settings
from llama_index.core.postprocessor.types import BaseNodePostprocessor
from llama_index.core.schema import NodeWithScore, QueryBundle

from sumkit.integrations.passages import KeptPassage, PassageFilter


class SumkitPostprocessor(PassageFilter, BaseNodePostprocessor):
    """Keeps the sentences that bear on the query, verbatim, within one `budget` for all the nodes.

    It takes `budget`, `tokenizer` (by default LlamaIndex's), `keep` and the options of `sumkit.Filter`. Nodes
    keep their order, id, score and metadata, and those with nothing kept are left out.
    `metadata["sumkit_spans"]` has the [start, end] of each kept sentence in the text that came in.
    """

    @classmethod
    def class_name(cls) -> str:
        return "SumkitPostprocessor"

    def _postprocess_nodes(
        self, nodes: list[NodeWithScore], query_bundle: QueryBundle | None = None
    ) -> list[NodeWithScore]:
        texts = [scored.node.get_content() for scored in nodes]
        passages = self._select(texts, query_bundle.query_str if query_bundle else None, _llamaindex_tokens)
        return [
            _shortened(scored, kept) if text else scored  # An image has no text, and passes as it is.
            for scored, text, kept in zip(nodes, texts, passages, strict=True)
            if kept.text or not text
        ]


def _llamaindex_tokens(text: str) -> int:
    return len(Settings.tokenizer(text))


def _shortened(scored: NodeWithScore, kept: KeptPassage) -> NodeWithScore:
    """A copy, since the node may be the one in the document store. No model reads what we add."""
    hidden = {
        name: list(dict.fromkeys([*getattr(scored.node, name), *kept.metadata]))
        for name in ("excluded_llm_metadata_keys", "excluded_embed_metadata_keys")
    }
    node = scored.node.model_copy(update={"metadata": scored.node.metadata | kept.metadata, **hidden})
    node.set_content(kept.text)
    return scored.model_copy(update={"node": node})
