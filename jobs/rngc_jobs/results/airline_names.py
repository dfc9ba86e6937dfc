"""The names behind airlines' codes: the user's own, then those of US and Brazilian files."""

from collections.abc import Iterable

from rngc_io.tables import Run

# fmt: off
# BTS uses two characters, and Brazil's files the three letters of ICAO.
NAMES = {
    "9E": "Endeavor Air", "9K": "Cape Air", "AA": "American Airlines", "AS": "Alaska Airlines",
    "B6": "JetBlue Airways", "C5": "CommuteAir", "DL": "Delta Air Lines", "EM": "Empire Airlines",
    "F9": "Frontier Airlines", "G4": "Allegiant Air", "G7": "GoJet Airlines",
    "HA": "Hawaiian Airlines", "MQ": "Envoy Air", "MX": "Breeze Airways", "NK": "Spirit Airlines",
    "OH": "PSA Airlines", "OO": "SkyWest Airlines", "PT": "Piedmont Airlines", "QX": "Horizon Air",
    "SY": "Sun Country Airlines", "UA": "United Airlines", "WN": "Southwest Airlines",
    "YV": "Mesa Airlines", "YX": "Republic Airways", "ZW": "Air Wisconsin",
    # BTS numbers the earlier holders of a code.
    "ML (1)": "Midway Airlines", "OH (1)": "Comair", "PA (1)": "Pan American World Airways",
    # Brazil's own.
    "ABJ": "Abaeté", "ACN": "Azul Conecta", "AZU": "Azul", "BRB": "BRA Transportes Aéreos",
    "GLO": "Gol", "IPM": "Itapemirim", "LTG": "LATAM Cargo Brasil", "MEL": "Mega Linhas Aéreas",
    "MSQ": "Meta Linhas Aéreas", "MWM": "Modern Logistics", "NES": "Nordeste",
    "ONE": "Avianca Brasil", "OWT": "Two Flex", "PAM": "MAP Linhas Aéreas", "PLY": "Puma Air",
    "PTB": "Voepass", "PTN": "Pantanal", "RLE": "Rico Linhas Aéreas", "RSL": "Rio Sul",
    "SID": "Sideral", "SLX": "Sete Linhas Aéreas", "TAM": "LATAM Brasil", "TIB": "Trip",
    "TTL": "Total Linhas Aéreas", "TUS": "ABSA Cargo", "VLO": "VarigLog", "VRG": "Varig",
    "VRN": "Varig", "VSP": "VASP", "WEB": "Webjet",
    # Those that fly to Brazil.
    "AAL": "American Airlines", "ACA": "Air Canada", "AEA": "Air Europa", "AFR": "Air France",
    "AMX": "Aeroméxico", "ARG": "Aerolíneas Argentinas", "AUT": "Austral", "AVA": "Avianca",
    "AZA": "Alitalia", "BAW": "British Airways", "BOV": "Boliviana de Aviación",
    "CCA": "Air China", "CKS": "Kalitta Air", "CLX": "Cargolux", "CMP": "Copa Airlines",
    "COA": "Continental Airlines", "CUB": "Cubana", "DAL": "Delta Air Lines", "DLH": "Lufthansa",
    "DTA": "TAAG Angola Airlines", "EDW": "Edelweiss Air", "ETH": "Ethiopian Airlines",
    "FDX": "FedEx", "GEC": "Lufthansa Cargo", "GTI": "Atlas Air", "IBE": "Iberia",
    "ITY": "ITA Airways", "JAL": "Japan Airlines", "JAT": "JetSMART", "KAL": "Korean Air",
    "KLM": "KLM", "LAE": "LATAM Cargo Colombia", "LAN": "LATAM Chile", "LAP": "LATAM Paraguay",
    "LCO": "LATAM Cargo Chile", "LLB": "Lloyd Aéreo Boliviano", "LPE": "LATAM Perú",
    "MPH": "Martinair", "PAC": "Polar Air Cargo", "PUA": "Pluna", "QTR": "Qatar Airways",
    "RAM": "Royal Air Maroc", "SAA": "South African Airways", "SKU": "Sky Airline",
    "SLM": "Surinam Airways", "SWR": "Swiss", "TAP": "TAP Air Portugal", "THY": "Turkish Airlines",
    "TPA": "Avianca Cargo", "UAE": "Emirates", "UAL": "United Airlines", "UPS": "UPS Airlines",
}
# Names that held up to a year, the earliest first. A code may since have gone to another airline.
FORMER = [
    ("PS", 1988, "Pacific Southwest Airlines"), ("PI", 1989, "Piedmont Aviation"),
    ("EA", 1991, "Eastern Air Lines"), ("ML", 1991, "Midway Airlines"),
    ("PA", 1991, "Pan American World Airways"), ("US", 1996, "USAir"),
    ("TW", 2001, "Trans World Airlines"), ("DH", 2003, "Atlantic Coast Airlines"),
    ("DH", 2006, "Independence Air"), ("RU", 2006, "ExpressJet"),
    ("HP", 2007, "America West Airlines"), ("AQ", 2008, "Aloha Airlines"),
    ("KH", 2008, "Aloha Airlines"), ("TZ", 2008, "ATA Airlines"), ("ONE", 2009, "OceanAir"),
    ("NW", 2010, "Northwest Airlines"), ("YX", 2010, "Midwest Airlines"),
    ("EV", 2011, "Atlantic Southeast Airlines"), ("XE", 2011, "ExpressJet"),
    ("CO", 2012, "Continental Airlines"), ("OH", 2012, "Comair"),
    ("9E", 2012, "Pinnacle Airlines"), ("MQ", 2013, "American Eagle Airlines"),
    ("FL", 2014, "AirTran Airways"), ("US", 2015, "US Airways"), ("TAM", 2015, "TAM"),
    ("LAN", 2015, "LAN Airlines"), ("LAP", 2015, "TAM Mercosur"), ("LCO", 2015, "LAN Cargo"),
    ("LPE", 2015, "LAN Perú"), ("PTB", 2018, "Passaredo"), ("VX", 2018, "Virgin America"),
    ("AX", 2020, "Trans States Airlines"), ("CP", 2020, "Compass Airlines"),
    ("KS", 2020, "PenAir"), ("MX", 2020, None), ("EV", 2022, "ExpressJet"),
]
# fmt: on


def airline_name(code: str | None, month: str, runs: Iterable[Run] = ()) -> str | None:
    """The name that `code` stood for in `month`, or None. The setting `airline_names` of `runs`
    comes first, and among those the last run's."""
    own = {key: name for run in runs for key, name in run["airline_names"] or ()}
    if code in own:
        return own[code]
    former = (name for held, until, name in FORMER if held == code and int(month[:4]) <= until)
    return next(former, NAMES.get(code or ""))
