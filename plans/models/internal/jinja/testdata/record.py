"""Records what transformers makes of some templates."""

import json
from pathlib import Path

from transformers.utils.chat_template_utils import render_jinja_template

MESSAGES = [{"role": "system", "content": " Be brief. "}, {"role": "user", "content": "né's {{ 1 }}\n\"two\"\t😀"}]
EXPRESSIONS = r"""
1 + 2 * 3 - 4 / 8, 7 // -2, -7 % 3, 2 ** 10, 2 ** -1, 1e20, 3.0, 1 ~ 2 * 2, -2 | string, true + 1
1 < 2 < 2, 2 >= 2, 'a' <= 'b', 1 == 1.0, [1, {'a': none}] == [1, {'a': none}], 1 != '1', x == none
'b' in 'abc', 3 not in [1], 'role' in messages[0], 1 in x, not 1 in [1], 0 or '' or 'z', 1 and [] and 2
'ab' * 2, 2 * 'c', [0] * 2 + [1], 'a' 'b', '\x41\u00e9\n\q\'', "\"", ('y' if 0 else 'n'), ('y' if 0) ~ '.'
'héllo'[1], 'héllo'[1:-1], 'abc'[::-1], [1, 2, 3][-5:2], [1, 2, 3, 4][3:0:-2], [1][4] is defined, [[5]].0[0]
messages, messages[-1].role, messages[0]['nothing'] is undefined, messages[0].get('x', 1), {'items': 1}['items']
messages | tojson, messages | tojson(indent=2, ensure_ascii=true), {'b': [], 'a': true, 1: 0.5} | tojson
{'b': 1, 'a': 2} | tojson(sort_keys=true, separators=(',', ':')), {'b': 1, 'A': 2} | dictsort | map('first') | list
' a b '.strip(), 'xxaxx'.lstrip('x'), 'a\n\n'.rstrip('\n'), ' a  b c '.split(), 'a,b,c'.split(',', 1), ' a b '.split(none, 1)
'abc'.startswith(('x', 'a')), 'abc'.endswith('b'), 'aXb'.replace('X', ''), 'aaa' | replace('a', 'b', 2), 'éab'.find('b')
'hi tHere'.title(), 'hI' | capitalize, 'a' | upper, '-'.join(['a', 'b']), '{} and {}'.format(1, 'b'), 'aba'.count('a')
messages | map(attribute='role') | join('+'), messages | selectattr('role', 'equalto', 'user') | list | length
messages | rejectattr('name') | list | count, range(9) | select('odd') | reject('in', [3]) | list, tools | select | list
x | default('d'), '' | d('e', true), '12' | int, 'q' | int(5), '1.5' | float, 'é😀' | length, x | length, x | trim
[3, 1, 2] | sort(reverse=true), ['a', 'B', 'A'] | unique | list, [2, 9] | max, [2, 9] | min, [1, 2] | last, 'ab' | reverse
'a\n\nb' | indent(2), 'a\nb' | indent('>', true), range(5, 0, -2) | list, dict({'a': 1}, b=2).values() | list
none is none, 1 is number, 1 is true, false is false, 'a' is string, {} is mapping, 1 is iterable, 6 is divisibleby 3
""".strip().splitlines()
TEMPLATES = ["{{ [" + expressions + "] }}" for expressions in EXPRESSIONS] + [
    "  {% if true %}\n  a\n  {% endif %}\n b {% if 1 %} c {% endif %}\n\n{# note #}\n  {#- x -#}  d\r\n{{ 1 }}\n",
    "a \n {%- if 1 -%} \n b {{- ' c ' -}} \n{% endif +%}\n  {%+ if 1 %}d{% endif %}{{ {'a': {'b': '}}'}} }}",
    "{% for m in messages %}{{ [loop.index, loop.revindex0, loop.first, loop.last, loop.previtem is defined] }}{% endfor %}",
    "{% for i in range(9) if i is odd %}{% if i == 3 %}{% continue %}{% elif i > 5 %}{% break %}{% endif %}{{ i }}{% endfor %}",
    "{% for k, v in messages[0].items() %}{{ k }}={{ v }};{% endfor %}{% for i in x %}{% else %}none{% endfor %}",
    "{% set a = 1 %}{% set n = namespace(a=1) %}{% for i in 'xy' %}{% set a = a + 1 %}{% set n.a = n.a + a %}{% endfor %}{{ a ~ n.a }}",
    "{% set a, b = 1, 2 %}{% set c | trim %} {{ a }}{{ b }} {% endset %}[{{ c }}]{% generation %}g{% endgeneration %}",
    "{% macro f(n, end='!') %}{{ n ~ f(n - 1, end=end) if n else end }}{% endmacro %}{{ f(3) }}{{ f(1, '?') | length }}",
    "{% if x %}{{ raise_exception('no') }}{% endif %}{{ none }} {{ x }} {{ strftime_now('%%') }}",
]

if __name__ == "__main__":
    cases = [[source, render_jinja_template([MESSAGES], chat_template=source)[0][0]] for source in TEMPLATES]
    text = json.dumps({"messages": MESSAGES, "cases": cases}, ensure_ascii=False, indent=1)
    (Path(__file__).parent / "cases.json").write_text(text + "\n", encoding="utf-8")
