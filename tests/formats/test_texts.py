from tests.formats.saved import read, save


def test_a_file_on_its_own_holds_an_item_a_line(tmp_path):
    path = save(tmp_path, "One, two, three.\r\n\r\n  Four\u2028five, six \n", "a.txt")
    items = read(path).items
    assert list(items.ids) == ["1", "2"]
    assert items.texts == ["One, two, three.", "  Four\u2028five, six "]
    assert len(read(path, text_unit="file").items) == 1


def test_each_file_of_a_folder_is_an_item_with_its_text_untouched(tmp_path):
    for name in ("a.txt", "b.txt", "README.txt", ".hidden.txt"):
        save(tmp_path, f"Title\r\n\r\nOf {name}\n", name)
    items = read(tmp_path).items
    assert (items.ids, items.texts[0]) == (["a", "b"], "Title\r\n\r\nOf a.txt\n")
    save(tmp_path, "Another", "more/a.txt")
    assert read(tmp_path).items.ids == ["a.txt", "b.txt", "more/a.txt"]


def test_a_table_saved_as_unicode_text_is_a_table(tmp_path):
    path = save(tmp_path, "id\tA\tB\r\n1\tx\ty\r\n".encode("utf-16"), "a.txt")
    assert read(path).annotators == ["A", "B"]


def test_ascii_is_not_taken_for_an_encoding_within_it(tmp_path):
    assert read(save(tmp_path, "Code +AGEAYgBj- sent", "a.txt")).items.texts == [
        "Code +AGEAYgBj- sent"
    ]
