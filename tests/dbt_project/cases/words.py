"""Words and codes as hospitals write them."""

from tests.dbt_project.cases.case import case, diagnosis, dose, obs, stay

WORDS_CSV = """subject,word,meaning
status,Freigegeben,stands
observation_status,R,not done
outcome,死亡,died
alertness,somnolent,voice
"""
PULSE = {"heart_rate": 80.0}

CASES = [
    *(
        case(f"status {word} stands", obs("heart_rate", 80, status=word), stored=PULSE)
        for word in ("final", "F", "Corrected.", "FREIGEGEBEN")
    ),
    *(
        case(
            f"status {word} withdraws",
            obs("heart_rate", 80, observation_id=word),
            obs("heart_rate", 80, observation_id=word, status=word),
            stored={},
        )
        for word in ("entered-in-error", "Entered In Error", "deleted", "W", "canceled")
    ),
    case(
        "a pending row leaves its result alone",
        obs("heart_rate", 80, status="final"),
        obs("heart_rate", None, status="pending"),
        stored=PULSE,
    ),
    case("the site's word outranks the seed's", obs("heart_rate", 80, status="R"), stored={}),
    case(
        "an unknown status is set aside",
        obs("heart_rate", 80, status="Q7"),
        diagnosis("I50", status="W"),
        dose("noradrenaline", status="?given"),
        rejected={"unknown_status": 3},
        failed={"Q7": "status", "W": "status", "?given": "status"},
        stored={},
    ),
    *(
        case(
            f"outcome {word}",
            stay(discharged_at=-1, outcome=word),
            admission={"outcome": meaning},
        )
        for word, meaning in [("alive.", "alive"), ("ＤＩＥＤ", "died"), ("死亡", "died")]
    ),
    case("the site's own level", obs("alertness", "Somnolent"), stored={"alertness": 3.0}),
    case(
        "what failed is shown",
        obs("fever", "-1"),
        obs("sodium", 140, unit="furlongs"),
        obs("potassium", "haemolysed"),
        rejected={"unknown_level": 1, "unknown_unit": 1, "not_a_number": 1},
        failed={"-1": "fever", "furlongs": "unit", "haemolysed": "value"},
    ),
]
