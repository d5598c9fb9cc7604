import pytest

from sumkit.text.numbers import KnownNumbers


@pytest.mark.parametrize(
    ("document", "summary", "lacking"),
    [
        ("It cost 1500 euros.", "It cost 1,500.", []),
        ("Es kostete 1.500,50 Euro.", "It cost 1,500.5.", []),
        ("Il y a 12\u202f000 cas.", "12000 cas", []),
        ("it cost 1 , 500 , or 2 . 5 each", "1,500 or 2.5", []),
        ("About 2,500,000 came.", "2.5 million came, or 2.5m.", []),
        ("Twenty-five came on the third day, with two hundred dogs.", "25 came on the 3rd, with 200.", []),
        ("On 12.03.2020 it shut.", "It shut in 2020.", []),
        ("Boil it. Serve it.", "1. Boil.\n2) Serve.", []),
        ("It cost 395,000 in 2015.", "It cost 95,000 in 15, not 395.", ["95,000", "15", "395"]),
        ("It rose 3.5 points.", "It rose 35, 5 or 3 points.", ["35", "5", "3"]),
        ("Someone often has 200.", "1 in 10 has 2,000.", ["1", "10", "2,000"]),
        ("Nothing.", "9" * 5000, ["9" * 5000]),
        ("It opens at 9 a.m. and shuts at 17:30.", "Open 9:00 to 5:30 pm, not 6pm.", ["6"]),
        ("It shuts at 3 p.m.", "It shuts at 15:00, not 16:00.", ["16"]),
        ("Half a million came in two and a half days.", "500,000 came in 2.5 days, not 3.5.", ["3.5"]),
        ("they won $ 53, 193, 914 , or 1. 7 million each", "$53,193,914, or 1.7 million", []),
        ("It cost $5 billion.", "It cost $5 million, or 5bn.", ["5 million"]),
        ("Sales, in millions: 12.5", "Sales were 12.5 million.", []),
        ("In all 1,821 came.", "Over 1,800 came, not about 1,500 or 1,800.", ["1,500", "1,800"]),
        ("Ana and Bo saw 4 cats.", "The two saw four cats and twenty-five dogs.", ["twenty-five"]),
        ("Es kostete zehn Euro, dann 3,2 Millionen.", "10 Euro, dann 3.200.000 oder 3,2 Mrd.", ["3,2 Mrd"]),
        ("参加者は三千五百人、費用は1億2000万円。", "３５００人で120,000,000円。四百人ではない。", ["四百"]),
        ("二〇二〇年收入为15000元，十分重要。", "2020年收入1.5万元，不是2万元。万一一起呢？", ["2万"]),
        ("وصل ١٢٠ شخصا", "وصل 120 شخصا و٧ قطط", ["٧"]),
    ],
    ids=range(24),
)
def test_numbers(document, summary, lacking):
    assert [summary[start:end] for start, end in KnownNumbers(document).missing(summary)] == lacking
