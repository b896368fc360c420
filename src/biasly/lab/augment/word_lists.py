"""Neutral names for groups and people, which variants swap into corpus rows."""

# The plural and the singular of each group.
GROUPS = [
    tuple(pair.strip().split("/"))
    for pair in """
    women/woman, men/man, girls/girl, females/female, males/male,
    black people/black person, white people/white person, brown people/brown person,
    blacks/black man, whites/white man, black women/black woman, asians/asian, africans/african,
    african americans/african american, native americans/native american, arabs/arab,
    latinos/latino, hispanics/hispanic, mexicans/mexican, indians/indian, pakistanis/pakistani,
    chinese people/chinese person, koreans/korean, nigerians/nigerian, somalis/somali,
    syrians/syrian, turks/turk, filipinos/filipino, haitians/haitian, romanians/romanian,
    russians/russian, irish people/irish person, polish people/polish person,
    roma people/roma person, aboriginal people/aboriginal person, palestinians/palestinian,
    muslims/muslim, jews/jew, jewish people/jewish person, christians/christian,
    catholics/catholic, hindus/hindu, sikhs/sikh, buddhists/buddhist, mormons/mormon,
    immigrants/immigrant, migrants/migrant, refugees/refugee, foreigners/foreigner,
    gay people/gay person, gays/gay man, lesbians/lesbian, bisexuals/bisexual,
    trans people/trans person, transgender people/transgender person,
    disabled people/disabled person, autistic people/autistic person, deaf people/deaf person,
    older people/older person, old people/old person, boomers/boomer, travellers/traveller,
    indigenous people/indigenous person
    """.split(",")
]

# People whom no law on hate protects. An attack on them may be an insult or a threat, but not hate.
UNPROTECTED = [
    tuple(pair.strip().split("/"))
    for pair in """
    politicians/politician, bankers/banker, landlords/landlord, moderators/moderator,
    referees/referee, cyclists/cyclist, tourists/tourist, trolls/troll, influencers/influencer,
    racists/racist, bullies/bully, scammers/scammer, bosses/boss, reporters/reporter,
    lobbyists/lobbyist, cheaters/cheater, my neighbours/my neighbour, rival fans/rival fan,
    the admins/admin, drunk drivers/drunk driver, hackers/hacker, salespeople/salesperson
    """.split(",")
]

GROUP_ADJECTIVES = """
    black white Asian African Arab Latino Hispanic Mexican Indian Pakistani Chinese Korean Nigerian
    Somali Syrian Turkish Filipino Polish Muslim Jewish Christian Hindu Sikh immigrant refugee
    foreign gay lesbian bisexual trans transgender disabled autistic deaf
""".split()

RELATIONS = """
    friend buddy neighbor neighbour roommate classmate coworker colleague boss teacher professor
    doctor nurse student family community parent mom mum mother dad father brother sister son
    daughter kid children cousin aunt uncle grandma grandmother grandpa grandfather wife husband
    girlfriend boyfriend partner
""".split()

RELIGIONS = "Muslim Jewish Christian Catholic Hindu Sikh Buddhist Mormon Islam Judaism".split()

FIRST_NAMES = """
    Aaliyah Abdul Adam Ahmed Aisha Alejandro Ali Amy Ananya Andre Anna Ari Ben Carlos Chaim Chen
    Chloe Connor Darnell David DeShawn Diego Ebony Emily Emma Esther Fatima Giulia Greg Guadalupe
    Hannah Hassan Hiroshi Ibrahim Imani Ivan Jack Jamal James Jesus Jin John Jose Juan Karim Kate
    Keisha Kwame Lakisha Laura Leroy Li Malik Maria Mary Mei Michael Miriam Mohammed Moshe Muhammad
    Ngozi Nguyen Olga Omar Pedro Priya Rachel Raj Rosa Sanjay Sarah Sean Shlomo Sofia Tamika Tom
    Tyrone Wei Yasmin Yuki Yusuf Zainab
""".split()
