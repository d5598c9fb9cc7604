"""Damaged UTF-8 is refused by its line, and other encodings still read. Every text here is made up."""

import random
from pathlib import Path

import pytest

from sumkit import read_document
from sumkit.datasets.files import read_lines
from sumkit.datasets.sources import open_dataset
from sumkit.errors import InputError

CASES = Path(__file__).parent / "cases"
TEXTS = {
    "cp1252": "Le pont est fermé… “Les piétons peuvent prendre le bac”, dit le maire à la télévision.",
    "cp1250": "Těžké vozy můžeš vést objížďkou, která začíná u řeky.",
    "cp1251": "Мост закрыт с понедельника, и автобусы идут в объезд.",
    "gbk": "市政府周一宣布，跨河大桥将关闭六周进行维修，行人可以乘坐渡轮过河。",
    "shift_jis": "市は月曜日、川に架かる橋を六週間閉鎖すると発表した。",
    "euc_kr": "시는 월요일 강을 건너는 다리를 여섯 주 동안 폐쇄한다고 발표했다.",
    "utf-16": "Die Brücke wird für sechs Wochen geschlossen.",
}


@pytest.mark.parametrize("encoding", TEXTS)
def test_other_encodings_read(tmp_path, encoding):
    text = f"{TEXTS[encoding]}\n" * 3
    (path := tmp_path / "a.txt").write_bytes(text.encode(encoding))
    assert read_document(path) == text
    assert read_lines(path) == text.splitlines()


@pytest.mark.parametrize("text", TEXTS.values(), ids=TEXTS)
@pytest.mark.parametrize("read", [read_document, read_lines])
def test_one_damaged_byte_is_refused_by_its_line(tmp_path, text, read):
    chance = random.Random(0)
    for trial in range(5):
        lines = [text.encode()] * 4
        line, place = chance.randrange(4), chance.randrange(len(lines[0]))
        lines[line] = lines[line][:place] + b"\xff" + lines[line][place + 1 :]
        (path := tmp_path / f"{trial}.txt").write_bytes(b"\n".join(lines) + b"\n")
        with pytest.raises(InputError, match=f"line {line + 1} has a byte that is damaged"):
            read(path)


def test_a_damaged_row_and_a_cut_file_are_named(tmp_path):
    with pytest.raises(InputError, match=r"damaged.jsonl, line 4 .* after 'Fluss wird für sechs'"):
        open_dataset(CASES / "damaged.jsonl")
    (tmp_path / "a.txt").write_bytes("Plain words.\nIt’".encode()[:-1])
    for path, line in ((CASES / "cut.txt", 1), (tmp_path / "a.txt", 2)):
        with pytest.raises(InputError, match=f"line {line} is cut short"):
            read_document(path)


def test_an_early_stray_byte_does_not_garble_letters_past_the_sample(tmp_path):
    content = b"one\ntw\xa0o\n" + b"plain words\n" * 100_000 + "Brücke über\n".encode()
    (tmp_path / "a.txt").write_bytes(content)
    with pytest.raises(InputError, match="line 2 has a byte"):
        read_lines(tmp_path / "a.txt")
