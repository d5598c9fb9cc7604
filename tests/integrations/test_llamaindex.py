import asyncio
import copy
import pickle

import pytest

pytest.importorskip("llama_index.core")

from llama_index.core import MockEmbedding, Settings, VectorStoreIndex
from llama_index.core.llms import MockLLM
from llama_index.core.schema import (
    ImageNode,
    MediaResource,
    MetadataMode,
    Node,
    NodeRelationship,
    NodeWithScore,
    RelatedNodeInfo,
    TextNode,
)

from sumkit.integrations.llamaindex import SumkitPostprocessor

QUESTION = "Why did the bearing fail?"


@pytest.fixture(params=["TextNode", "Node"])
def nodes(request, sections):
    def node(number, text):
        common = {
            "id_": f"s{number}",
            "metadata": {"section": number, "owner": "clerk"},
            "excluded_llm_metadata_keys": ["owner"],
            "relationships": {NodeRelationship.SOURCE: RelatedNodeInfo(node_id="report")},
        }
        if request.param == "Node":
            return Node(text_resource=MediaResource(text=text), **common)
        return TextNode(text=text, **common)

    return [NodeWithScore(node=node(n, text), score=1 / (n + 1)) for n, text in enumerate(sections)]


@pytest.mark.parametrize("is_async", [False, True])
def test_a_query_engine_sends_the_model_the_answer_and_no_offsets(sections, is_async):
    stored = [TextNode(text=text, metadata={"section": number}) for number, text in enumerate(sections)]
    index = VectorStoreIndex(stored, embed_model=MockEmbedding(embed_dim=4))
    engine = index.as_query_engine(
        llm=MockLLM(), similarity_top_k=len(stored), node_postprocessors=[SumkitPostprocessor(budget=90)]
    )
    response = asyncio.run(engine.aquery(QUESTION)) if is_async else engine.query(QUESTION)
    prompt = str(response)  # The mock answers with its prompt.
    assert "sea water had been leaking" in prompt and "section: 3" in prompt
    assert "sumkit" not in prompt and "duchess" not in prompt
    assert 60 < sum(len(Settings.tokenizer(source.text)) for source in response.source_nodes) <= 90
    assert all(source.metadata["sumkit_spans"] for source in response.source_nodes)
    assert [index.docstore.get_node(node.node_id).text for node in stored] == sections


@pytest.mark.parametrize("query", [QUESTION, None])
def test_ids_scores_and_metadata_are_kept_and_spans_slice_the_input(nodes, query):
    before, by_id = copy.deepcopy(nodes), {scored.node_id: scored for scored in nodes}
    kept = SumkitPostprocessor(budget=120, tokenizer="words", gap=None).postprocess_nodes(
        nodes, query_str=query
    )
    assert nodes == before
    assert 90 < sum(len(scored.get_content().split()) for scored in kept) <= 120
    assert [scored.score for scored in kept] == sorted((by_id[s.node_id].score for s in kept), reverse=True)
    for scored in kept:
        given, spans = by_id[scored.node_id].node, scored.metadata["sumkit_spans"]
        assert type(scored.node) is type(given) and scored.node.ref_doc_id == "report"
        assert scored.metadata == given.metadata | {"sumkit_spans": spans}
        assert " ".join(given.get_content()[a:b] for a, b in spans).split() == scored.get_content().split()
        for mode in (MetadataMode.LLM, MetadataMode.EMBED):
            assert scored.node.get_metadata_str(mode) == given.get_metadata_str(mode)


def test_an_image_passes_through(nodes):
    image, shorten = NodeWithScore(node=ImageNode(image="AAAA")), SumkitPostprocessor(budget=50)
    assert shorten.postprocess_nodes([image, *nodes], query_str=QUESTION)[0] == image
    assert shorten.postprocess_nodes([], query_str=QUESTION) == []


def test_it_is_saved_and_loaded_as_other_components_are(nodes):
    first = SumkitPostprocessor(budget="10%", keep="milk")
    expected = first.postprocess_nodes(nodes, query_str=QUESTION)
    assert any("milk lorry" in scored.get_content() for scored in expected)
    for twin in (SumkitPostprocessor.from_json(first.to_json()), pickle.loads(pickle.dumps(first))):
        assert twin.postprocess_nodes(nodes, query_str=QUESTION) == expected
