import re

import numpy as np

from annotool.reports.blocks import Matrix, Table
from annotool.reports.html import report_html
from tests.reports.showcase import HEADLINE, MATRIX, TABLE, Showcase


def test_the_report_is_one_file_with_every_section():
    page = report_html(Showcase())
    assert "We computed alpha." in page
    assert page.count('src="data:image/svg+xml;base64,') == 2
    assert all(link.startswith(("data:", "#")) for link in re.findall('(?:src|href)="(.*?)"', page))
    assert "<script" not in page
    assert page == report_html(Showcase())


def test_the_users_text_is_escaped_everywhere():
    page = Showcase((HEADLINE, TABLE, MATRIX))._repr_html_()
    assert not re.search("<(s|b|labels|twice)>", page)
    assert page.count("&lt;s&gt;R&amp;D&lt;/s&gt;") == 3
    assert "3 rows were given &lt;twice&gt;." in page
    assert "0.241 <small>[0.220, 0.262]</small>" in page


def test_what_is_too_large_is_cut_or_drawn():
    names = [str(n) for n in range(100)]
    blocks = (
        Table("Long", ["n"], [[n] for n in range(5000)]),
        Matrix("Pairs", "a", "b", names, names, np.eye(100)),
    )
    page = Showcase(blocks)._repr_html_()
    assert "The first 40 of 5,000 rows." in page
    assert '<img alt="Pairs"' in page
