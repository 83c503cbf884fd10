{# "Non-rebreather" and "NON REBREATHER" both become non_rebreather. #}
{% macro spelling_key(text) -%}
    replace(replace(lower({{ text }}), ' ', '_'), '-', '_')
{%- endmacro %}

{# Full-width letters, digits and signs as ASCII. DuckDB has no NFKC, and its `translate` is slow. #}
{% macro half_width(text) -%}
    {% set wide = 'ＡＢＣＤＥＦＧＨＩＪＫＬＭＮＯＰＱＲＳＴＵＶＷＸＹＺａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ０１２３４５６７８９！％（）＊＋，－．／：；＜＝＞？＿\u3000' -%}
    {% set narrow = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789!%()*+,-./:;<=>?_ ' -%}
    case
        when {{ matches(text, '[\u3000\uff01-\uff5e]') }} then translate({{ text }}, '{{ wide }}', '{{ narrow }}')
        else {{ text }}
    end
{%- endmacro %}

{# x10^9/L, 10*9/L and 10⁹/l all become 109/l; µmol/L and mcmol/L become umol/l. #}
{% macro unit_key(text) -%}
    replace(
        {{ substituted(
            "lower(translate(replace(replace(" ~ text ~ ", '℃', 'c'), '℉', 'f'), 'µμΜ²³⁶⁹', 'uuu2369'))",
            '^[x×]|[\\]\\[{}() ^*°º._]', ''
        ) }},
        'mc', 'u'
    )
{%- endmacro %}

{# Lower-case words with a space on each side, so that `like` can match a whole word. #}
{% macro as_words(text) -%}
    (' ' || {{ substituted('lower(coalesce(' ~ text ~ ", ''))", '[^a-z]+', ' ') }} || ' ')
{%- endmacro %}

{% macro has_word(words, word) %}{{ words }} like '% ' || {{ word }} || ' %'{% endmacro %}

{% macro quoted_list(names) %}('{{ names | join("', '") }}'){% endmacro %}
