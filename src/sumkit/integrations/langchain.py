"""sumkit's filter as a LangChain document compressor."""

from collections.abc import Sequence

from sumkit.errors import require

require("langchain_core", "langchain")

from langchain_core.callbacks import Callbacks
from langchain_core.documents import BaseDocumentCompressor, Document

from sumkit.integrations.passages import PassageFilter


class SumkitCompressor(PassageFilter, BaseDocumentCompressor):
    """Keeps the sentences that bear on the query, verbatim, within one `budget` for all the documents.

    It takes `budget`, `tokenizer`, `keep` and the options of `sumkit.Filter`. Documents keep their order, id
    and metadata, and those with nothing kept are left out. `metadata["sumkit_spans"]` has the [start, end]
    of each kept sentence in the text that came in.
    """

    def compress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Callbacks | None = None
    ) -> list[Document]:
        passages = self._select([document.page_content for document in documents], query)
        return [
            document.model_copy(
                update={"page_content": kept.text, "metadata": document.metadata | kept.metadata}
            )
            for document, kept in zip(documents, passages, strict=True)
            if kept.text
        ]
