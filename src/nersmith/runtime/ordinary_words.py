"""Short English words and units that are spelt like an abbreviation, such as `cold` for COLD."""

# spaCy's stop words for the pipeline's language count as well.
_WORDS = """
able ace ache acid act ad add ado age aid aids aim air ale alp alps amp ant ape app apt arc arch
area ark arm arms art ash ask ate awe axe bad bag ban band bar base bat bath bay beam bear beat bed
bee beer belt best bet bid big bin bit bite blue boa body bone boo book boost bow box boy bra bud
bug bum bun burn bus buy cab cafe cage calm cam camp cap caps car card care cars cart case cash
cast cat cats cc cell chad chain chap charge chat chef chest child chin chip chop clam clap claw
clip clot club cm coal coat cod code coin cold con cop cope cord core cost cot cow crab cramp crash
crest crib crop crown cry cub cue cup cure cut dad dam damp dare dark dart dash data date dawn day
dead deal deep den dew did die diet dig dim dip disc dish dl dog door dose dot dr dress drip drop
drug dry due dug dye ear ease east eat ebb edge egg ego elf end era eve exam exit eye face fact fad
fall fan far fast fat fear fed fee feel feet felt fig file fill film fin fine fir fire fish fit
fits fix flag flair flap flat flow fly foam fog food foot form fox free ft fun fur gag gain gait
gal game gap gas gate gave gel gem gift gig gin gist glad goal god gold good got grip gum gun gut
guy ha hair half hall halt ham hand hard harm hat hay head heal hear heart heat held help hem hen
hi hid high hint hip hips hit hits hold home hop hope host hot hour hr hub hug hum hurt hut ice id
idea ill inch ink inn ion iris iron jam jar jaw jet job jog joy keg key kg kid kin kiss kit lab
lace lack lad lady lag lamb lamp land lap last late law lay lb lead leap led left leg legs lens let
lid lie life lift light like limb line lip lips list lit live load log long loop loss lost lot lots
low mad mail main male man map maps march mark mars mask mass mast mat max meal mean meat med meld
men mess met mg mice mid mild milk min mind mist mix ml mm mob mom mood mop mr mrs ms mud mug nap
near neck need net new news nil nod nose note nut oak oar oat odd oh oil ok old open ore oz pace
pack pad pads page pain pair pal pale palm pals pan pandas pap par park pass past pat path paw pay
pea peak peep peg pen pep pest pet pets pi pick pie pig pill pin pip pit plan plus pm pod poem
poems pond pool poor pop port post pot pots press pro pump pun pup race rag rain ram ramp ran rap
rare rash rat rate rats raw ray read real red rest rib rice rich rid rig right rim ring rip rise
risk road rob rod role room rose rot row rub rug rum run rush sad safe sag salt sand sap sat save
saw scan scar sea seat sec seed sent set sew sex ship shot shy sick sign sin sip sir sit site size
ski skin sky slap slip slow snap soap sob soft son sore spa span spin spot spy stair star stars
start stay stem step stop sub sue sum sun tab tag tail talk tan tap tape tar task tea team tear tee
term test tic tie time tin tip tips toe ton tone toy trap tree trip true try tub tube tug turn type
unit urn use van vase vat vats vet vow wag wait walk wall war ward warm wart wash watch wax way
weak wear web wed week west wet wig win wit wolf word work yes zap zip
"""
ORDINARY_WORDS = frozenset(_WORDS.split())
