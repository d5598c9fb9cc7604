import asyncio
import copy
import inspect
import pickle

import pytest

import sumkit

pytest.importorskip("langchain_core")

from langchain_core.documents import BaseDocumentCompressor, Document
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.language_models import ParrotFakeChatModel
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnableLambda, RunnablePassthrough
from langchain_core.vectorstores import InMemoryVectorStore

from sumkit.integrations.langchain import SumkitCompressor

QUESTION = "Why did the bearing fail?"


@pytest.fixture
def documents(sections):
    return [
        Document(text, id=f"s{n}", metadata={"section": n, "score": 1 / (n + 1)})
        for n, text in enumerate(sections)
    ]


def compressor(**settings):
    return SumkitCompressor(**{"budget": 60, "tokenizer": "words"} | settings)


def text_of(documents):
    return "\n\n".join(document.page_content for document in documents)


@pytest.mark.parametrize("is_async", [False, True])
def test_a_chain_sends_the_model_the_answer_within_the_budget(documents, is_async):
    store = InMemoryVectorStore.from_documents(documents, DeterministicFakeEmbedding(size=8))
    shorten = compressor()

    async def acompress(found):
        return await shorten.acompress_documents(**found)

    compress = RunnableLambda(lambda found: shorten.compress_documents(**found), acompress)
    retriever = store.as_retriever(search_kwargs={"k": len(documents)})
    found = RunnablePassthrough() | {"documents": retriever, "query": RunnablePassthrough()}
    prompt = ChatPromptTemplate.from_template("{context}")
    chain = found | compress | {"context": text_of} | prompt | ParrotFakeChatModel() | StrOutputParser()
    seen = asyncio.run(chain.ainvoke(QUESTION)) if is_async else chain.invoke(QUESTION)
    assert "sea water had been leaking" in seen and 40 < len(seen.split()) <= 60


@pytest.mark.parametrize("budget", [25, 150, "30%"])
def test_ids_metadata_and_order_are_kept_and_spans_slice_the_input(documents, budget):
    before = copy.deepcopy(documents)
    kept = compressor(budget=budget, gap=None).compress_documents(documents, QUESTION)
    assert documents == before
    limit = budget if isinstance(budget, int) else 0.3 * len(text_of(documents).split())
    assert limit / 2 < len(text_of(kept).split()) <= limit
    numbers = [document.metadata["section"] for document in kept]
    assert numbers == sorted(numbers)
    for number, document in zip(numbers, kept, strict=True):
        given, spans = documents[number], document.metadata.pop("sumkit_spans")
        assert (document.id, document.metadata) == (given.id, given.metadata)
        assert " ".join(given.page_content[a:b] for a, b in spans).split() == document.page_content.split()


def test_what_fits_is_unchanged_and_nothing_is_nothing(documents):
    whole = compressor(budget=10_000)
    assert text_of(whole.compress_documents([Document(""), *documents], "")) == text_of(documents)
    assert whole.compress_documents([], QUESTION) == []


def test_the_filters_options_reach_it(documents):
    def prefers_warnings(query, texts):
        return [float("grinding noise" in text) for text in texts]

    def kept(**settings):
        return text_of(compressor(**settings).compress_documents(documents, "What came before the failure?"))

    assert "grinding noise" in kept(reranker=prefers_warnings)
    assert "grinding noise" not in kept(reranker=lambda *pair: [-s for s in prefers_warnings(*pair)])
    assert "milk lorry" in kept(keep=iter(["milk"])) and "milk lorry" not in kept()
    leads = compressor(scorer="lead").compress_documents(documents, QUESTION)
    assert {document.metadata["sumkit_spans"][0][0] for document in leads} == {0}


def test_it_is_an_ordinary_component(documents):
    first = compressor()
    assert isinstance(first, BaseDocumentCompressor)
    assert {"budget", "reranker", "gap"} <= set(inspect.signature(SumkitCompressor).parameters)
    expected = first.compress_documents(documents, QUESTION)
    for twin in (pickle.loads(pickle.dumps(first)), SumkitCompressor(**first.model_dump())):
        assert twin.compress_documents(documents, QUESTION) == expected
    first.budget, first.gap = 200, "<cut>"
    changed = text_of(first.compress_documents(documents, QUESTION))
    assert "<cut>" in changed and len(changed.split()) > 150


def test_a_wrong_setting_is_reported_at_once():
    for wrong in ({"budget": 0}, {"keep": "("}, {"scorer": "best"}):
        with pytest.raises(sumkit.SumkitError):
            compressor(**wrong)
    with pytest.raises(ValueError, match="top_n"):
        compressor(top_n=3)
