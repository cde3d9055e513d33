"""The licences that the Hugging Face hub knows. It refuses a card that names any other."""

import re
from difflib import get_close_matches

from minesweep.base.errors import InputError

DEFAULT = "cc-by-4.0"
OTHER = "other"  # its text is then in a file, LICENSE, that the publisher adds
LIST_ADDRESS = "https://huggingface.co/docs/hub/repositories-licenses"

# Within a family the newest comes first, as that is the one to suggest.
_LISTED = """
    afl-3.0 agpl-3.0 apache-2.0 apple-amlr apple-ascl artistic-2.0 bigcode-openrail-m
    bigscience-bloom-rail-1.0 bigscience-openrail-m bsd bsd-2-clause bsd-3-clause bsd-3-clause-clear bsl-1.0
    c-uda cc cc0-1.0 cc-by-4.0 cc-by-3.0 cc-by-2.5 cc-by-2.0 cc-by-sa-4.0 cc-by-sa-3.0 cc-by-nc-4.0
    cc-by-nc-3.0 cc-by-nc-2.0 cc-by-nd-4.0 cc-by-nc-nd-4.0 cc-by-nc-nd-3.0 cc-by-nc-sa-4.0 cc-by-nc-sa-3.0
    cc-by-nc-sa-2.0 cdla-permissive-2.0 cdla-permissive-1.0 cdla-sharing-1.0 creativeml-openrail-m
    deepfloyd-if-license ecl-2.0 epl-2.0 epl-1.0 etalab-2.0 eupl-1.2 eupl-1.1
    fair-noncommercial-research-license gemma gfdl gpl gpl-3.0 gpl-2.0 grok2-community h-research
    intel-research isc lgpl lgpl-3.0 lgpl-2.1 lgpl-lr llama4 llama3.3 llama3.2 llama3.1 llama3 llama2
    lppl-1.3c mit mpl-2.0 ms-pl ncsa odbl odc-by ofl-1.1 openmdw-1.1 openmdw-1.0 openrail openrail++ osl-3.0
    other pddl postgresql unknown unlicense wtfpl zlib
"""
LICENCES = _LISTED.split()


def licence_id(name: str) -> str:
    """Spell a licence as the hub does, so that `CC BY-SA 4.0` becomes `cc-by-sa-4.0`."""
    spelled = "-".join(name.lower().split())
    if spelled in LICENCES:
        return spelled
    family = [known for known in LICENCES if _unversioned(known) == _unversioned(spelled)]
    versions = [known for known in family if known.startswith(spelled)]
    nearest = versions or get_close_matches(spelled, family or LICENCES, n=1)
    hint = f" Did you mean {nearest[0]}?" if nearest else ""
    raise InputError(
        f"{name!r} is not a licence that the hub knows.{hint} The list is at {LIST_ADDRESS}. For "
        f"terms of your own, give {OTHER}, and add them to the dataset as LICENSE."
    )


def _unversioned(licence: str) -> str:
    return re.sub(r"-licen[cs]e|-?v?[1-9][\d.]*$", "", licence)
