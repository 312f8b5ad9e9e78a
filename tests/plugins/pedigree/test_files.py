import pytest

from embryogui.case.people import Family, Person
from embryogui.errors import InputError
from embryogui_plugins.pedigree.files.reading import read_pedigree
from embryogui_plugins.pedigree.files.writing import write_families

HEADER = "family,id,father,mother,sex,age,affected,genotype\n"
CLEAN = HEADER + "1,1,0,0,M,70.5,0,non-carrier\n1,2,0,0,F,50,1,carrier\n1,3,1,2,M,41,1,\n"


@pytest.fixture
def read(tmp_path):
    def people(text, name="family.csv", **options):
        (path := tmp_path / name).write_text(text, "utf-8")
        return {p.id: p for family in read_pedigree(path, **options).families.values() for p in family.people}

    return people


@pytest.mark.parametrize(
    "text",
    [
        "Our families\n\nFamily ID;Person ID;Father;Mother;Gender;Age (years);Status;Test result\n"
        "1;1;;;male;70,5;unaffected;negative\n;;;;;;;\n"
        "1;2;;;Female;50;Affected;Positive\n1;3;1;2;m;41;yes;not tested\n",
        "famID,indID,fatherID,motherID,gender,time,status,mgene\n"
        "1,1,NA,NA,1,70.5,0,0\n1,2,NA,NA,0,50,1,1\n1,3,1.0,2.0,1,41,1,NA\n",
        HEADER
        + "a,1.0,0.0,0.0,1.0,70.5,0.0,0.0\nA,2.0,0.0,0.0,2.0,50,1.0,1.0\nA,3.0,1.0,2.0,1.0,41,1.0,-9.0\n",
        "#FID IID PAT MAT SEX AGE PHENO TEST\n1 1 0 0 1 70.5 1 -\n1 2 0 0 2 50 2 +\n1 3 1 2 1 41 2 ?\n",
        "id\tfid\tmid\tsex\tage\taff\tgenotype\n1\t0\t0\t1\t70.5\t1\t0/0\n2\t0\t0\t2\t50\t2\t0/1\n3\t1\t2\t1\t41\t2\t./.\n",
    ],
)
def test_other_spellings_read_alike(read, text):
    assert read(text) == read(CLEAN)
    assert (read(text)["3"].onset_age, read(text)["1"].carrier) == (41, False)


@pytest.mark.parametrize(
    "text",
    [
        "A 1 0 0 1 1\nA 2 0 0 2 -9\nA 3 1 2 2 2\n",
        "# made by hand\nA\t1\t0\t0\t1\t1\tA A\nA\t2\t0\t0\t2\t0\tA C\nA\t3\t1\t2\t2\t2\tC C\n",
        "A 1 0 0 3 0 0 1 1 1 1 2\nA 2 0 0 3 0 0 2 0 0 1 1\nA 3 1 2 0 0 0 2 0 2 1 2\n",
        "#Family ID\tIndividual ID\tPaternal ID\tMaternal ID\tSex\tPhenotype\n"
        "A\t1\t0\t0\t1\t1\nA\t2\t0\t0\t2\t0\nA\t3\t1\t2\t2\t2\n",
    ],
)
def test_ped_and_linkage_files(read, text):
    found = [(p.sex, p.affected, p.father) for p in read(text, "a.ped").values()]
    assert found == [("male", False, None), ("female", None, None), ("female", True, "1")]


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("1,1,2,0,M,,,\n1,2,1,0,M,,,\n", "own ancestor"),
        ("1,1,0,0,M,,,\n1,1,0,0,F,,,\n", "row 3.*earlier row"),
        ("1,1,0,0,M,,,\n1,2,1,1,F,,,\n", "both the father and the mother"),
        ("1,1,0,0,M,1950,,\n", "row 2.*not an age"),
        ("1,1,0,0,M,,0,\n1,2,0,0,M,,1,\n1,3,0,0,M,,2,\n", "row 4.*may mean either"),
        ("1,1,0,0,M,,,maybe\n", "not one of"),
        ("", "lists nobody"),
    ],
)
def test_bad_tables_are_refused_with_the_cause(read, rows, words):
    with pytest.raises(InputError, match=words):
        read(HEADER + rows)


def test_a_female_father_is_drawn_with_a_warning_but_never_fitted(cli, tmp_path):
    (path := tmp_path / "a.csv").write_text(CLEAN.replace("1,1,0,0,M", "1,1,0,0,F"))
    assert "cannot be the genetic father" in cli("pedigree", "draw", path, "--out", tmp_path / "a.svg").out
    assert "cannot be the genetic father" in cli("pedigree", "fit", path, "--allele-frequency", 0.1).err


def test_a_header_outranks_the_name_of_the_file(read):
    assert read(CLEAN, "a.ped") == read(CLEAN)


def test_ids_may_count_from_zero(read):
    assert read("id,father,mother\n0,,\n1,,\n2,0,1\n")["2"].father == "0"


def test_columns_can_be_named(read):
    assert read(CLEAN.replace("father", "Vater"), columns={"father": "vater"}) == read(CLEAN)


@pytest.mark.parametrize(
    ("name", "families", "people"),
    [
        *(("d0.canrisk", 1, 5), ("d1.canrisk2", 1, 5), ("d6.canrisk3", 1, 5), ("d7.canrisk4", 1, 5)),
        *(("multi.canrisk4", 3, 18), ("d1.bwa", 2, 6), ("bronte.ged", 1, 14), ("ptolemaic.ged", 1, 38)),
        *(("ceph1463.ped", 1, 17), ("test-unknown-gma.ped", 1, 10), ("family.v2.json", 1, 3)),
    ],
)
@pytest.mark.twin("test_ped_and_linkage_files")
def test_real_files(data, name, families, people):
    cohort = read_pedigree(data / "formats" / name)
    assert (len(cohort.families), cohort.size) == (families, people)


@pytest.mark.twin("plugins/pedigree/test_other_programs.py::test_canrisk_keeps_every_family_and_row")
def test_canrisk_gives_the_first_cancer_and_one_genes_results(data):
    cohort = read_pedigree(data / "formats/d0.canrisk", gene="rad51d")
    mother, father, proband = map(cohort.families["NICE"].person, ("PM", "PF", "PB"))
    assert (mother.onset_age, mother.age, mother.carrier, mother.deceased) == (44, 61, True, True)
    assert (father.age, father.carrier, proband.proband, cohort.gene) == (None, None, True, "RAD51D")
    assert "Positive results for BRCA1 were not read." in cohort.notes


def test_gedcom_keeps_adoptive_parents_apart(read):
    text = (
        "0 HEAD\n0 @a@ INDI\n1 NAME Al /Roe/\n1 SEX M\n1 BIRT\n2 DATE 2 JAN 1900\n1 DEAT\n2 DATE 1 JAN 1970\n"
        "0 @b@ INDI\n1 SEX F\n0 @c@ INDI\n1 FAMC @f@\n2 PEDI adopted\n0 @d@ INDI\n"
        "0 @f@ FAM\n1 HUSB @a@\n1 WIFE @b@\n1 CHIL @c@\n1 CHIL @d@\n"
    )
    people = read(text + "0 TRLR\n", "a.ged")
    assert (people["a"].name, people["a"].age, people["a"].deceased) == ("Al Roe", 69, True)
    assert (people["c"].father, people["c"].social_parents, people["d"].father) == (None, ("a", "b"), "a")
    with pytest.raises(InputError, match="cut short"):
        read(text, "a.ged")


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_table_holds_what_was_written_and_ped_says_what_it_drops(tmp_path, suffix):
    child = {"father": "a", "mother": "b", "twins": 1, "identical": True}
    people = (
        Person(
            id="a", sex="male", age=60, affected=True, onset_age=41.5, carrier=True, covariates={"bmi": 27.5}
        ),
        Person(id="b", sex="female", donor=True, affected=False, carrier=False, deceased=True),
        Person(id="c", sex="female", proband=True, adoption="out"),
        Person(id="d", social_parents=("a", "c"), carried_by="c", pregnancy="ongoing", **child),
        Person(id="e", **child),
    )
    families = {"F": Family(people=[person.replace(name=person.id) for person in people])}
    write_families(path := tmp_path / f"a{suffix}", families)
    assert read_pedigree(path).families == families
    lost = write_families(path := tmp_path / "a.ped", families)
    assert all(word in lost for word in ("ages", "test results", "twins", "donors"))
    assert [(p.father, p.affected) for p in read_pedigree(path).families["F"].people] == [
        (p.father, p.affected) for p in people
    ]
