"""Job scripts. bash, with the real Lmod or Environment Modules, is the judge; tests/real/test_cluster.py has Slurm."""

import json

import pytest
from machine import CHECKOUT, SCHEMA, WHYLOAD, codes, refused

MODULES = CHECKOUT / "build/modules"
PROGRAMS = {
    "LMOD_CMD": ("usr/share/lmod/lmod/libexec/lmod", "$LMOD_CMD"),
    "MODULES_CMD": ("usr/lib/*/modulecmd.tcl", "tclsh $MODULES_CMD"),
}


def with_modules(machine, variable):
    pattern, command = PROGRAMS[variable]
    machine.write("modules/zork/1", f"#%Module\nprepend-path LD_LIBRARY_PATH {machine.top}/home/zork/lib\n")
    machine.write("modules/python/3", f"#%Module\nprepend-path PATH {machine.top}/venv/bin\n")
    machine.write("modules/old/1", f"#%Module\nprepend-path LD_LIBRARY_PATH {machine.top}/old\n")
    machine.add("old/libzork.so.1", {})
    machine.env |= {variable: str(next(MODULES.glob(pattern))), "MODULEPATH": f"{machine.top}/modules"}
    machine.env["BASH_FUNC_module%%"] = f'() {{ eval "$({command} bash "$@")"; }}'
    return machine


def check(machine, text, *words, name="job.sbatch"):
    machine.write("home/train.py", "import geo\n")
    machine.write(f"home/{name}", machine.fill(f"#!/bin/bash\n#SBATCH -J x\n{text}\n"))
    done = machine.start(WHYLOAD, *words, name, "--json")
    SCHEMA.validate(report := json.loads(done.stdout))
    return report


def lines(report):
    rows = [row for finding in report["findings"] for row in finding["evidence"]]
    return {row["line"] for row in rows if row["path"] and row["path"].endswith(".sbatch")}


ACTIVE = "source ../venv/bin/activate\n"
SCRIPTS = [
    "module load python zork\npython train.py",
    "module load python\npython train.py",
    "module load python zork\nmodule unload zork\npython -u train.py --fast",
    "module load zork\nmodule purge\nmodule load python\npython -m geo",
    "module load python; module load zork/1\ntimeout 60 python -c 'import geo' | tee log; exit ${PIPESTATUS[0]}",
    "module purge\nmodule use {top}/modules\nmodule load zork\n" + ACTIVE + "python -V\npython train.py",
    ACTIVE + "module load zork/2\npython train.py",
    "set -e\n" + ACTIVE + "module load zork absent\npython train.py",
    "set -e\n" + ACTIVE + "module load absent || true\nmodule load zork\npython train.py",
    ACTIVE + "cd zork\nexport LD_LIBRARY_PATH=$PWD/lib\npython ../train.py",
    ACTIVE + "LD_LIBRARY_PATH=$HOME/zork/lib python train.py\npython train.py",
    ACTIVE + "for i in 1 2; do\n  LD_LIBRARY_PATH=$HOME/zork/lib python train.py $i\ndone",
    ACTIVE + "module load zork\nbash -c 'python train.py'",
    "source venv/bin/activate\nmodule load zork\npython3 train.py",
]


@pytest.mark.parametrize("variable", PROGRAMS)
@pytest.mark.parametrize("script", SCRIPTS)
def test_the_verdict_is_that_of_the_real_script(broken, variable, script):
    report = check(with_modules(broken, variable), script)
    assert report["ok"] == (broken.start("bash", "job.sbatch").returncode == 0), json.dumps(
        report["findings"], indent=1
    )
    assert "error" not in report and "undecided" not in codes(report, "warning")
    assert report["ok"] or lines(report)


@pytest.mark.parametrize("variable", PROGRAMS)
def test_the_line_that_brings_the_wrong_copy_is_named(broken, variable):
    broken.add("site/geo.so", {"needs": ["libzork.so.1"], "uses": ["zork"]})
    broken.add("home/zork/lib/libzork.so.1", {"defines": ["zork"]})
    report = check(with_modules(broken, variable), "module load python zork\nmodule load old\npython train.py")
    assert codes(report, "error") == ["library-shadowed"] and lines(report) == {4, 5}


def test_the_script_is_never_run(broken):
    broken.write("home/lmod.sh", "#!/bin/sh\ntouch ran\n").chmod(0o755)
    script = "touch ran\nexport LMOD_CMD=./lmod.sh\nx=$(touch ran)\nmodule load zork\n" + ACTIVE + "python train.py"
    assert "error" not in check(with_modules(broken, "LMOD_CMD"), script) and not broken.path("home/ran").exists()


def test_a_step_without_the_scripts_variables(broken):
    script = (
        "#SBATCH --export=NONE\n" + ACTIVE + "export LD_LIBRARY_PATH={top}/home/zork/lib\n%ssrun -n 1 python train.py"
    )
    report = check(broken, script % "")
    assert 3 in lines(report) and report["findings"][0]["fixes"][0]["command"] == "export SLURM_EXPORT_ENV=ALL"
    for cure in "export SLURM_EXPORT_ENV=ALL\n", "unset SLURM_EXPORT_ENV\n":
        assert check(broken, script % cure)["ok"]
    assert check(broken, script.replace("srun", "srun --export=PATH,LD_LIBRARY_PATH") % "")["ok"]
    report = check(broken, script.replace("python", "../venv/bin/python") % "")
    assert codes(report, "error") == ["library-off-path"] and 3 in lines(report)


def test_what_the_submitter_exports(broken):
    broken.env["LD_LIBRARY_PATH"] = f"{broken.top}/home/zork/lib"
    for rule, works in ("ALL", True), ("NONE", False), ("A,LD_LIBRARY_PATH", True), ("ALL,LD_LIBRARY_PATH=/x", False):
        assert check(broken, f"#SBATCH --export={rule}\n{ACTIVE}python train.py")["ok"] == works
    assert check(broken, f"{ACTIVE}#SBATCH --export=NONE\npython train.py")["ok"]


def test_conda_must_be_set_up_in_the_script(broken):
    broken.write("home/conda/envs/e/conda-meta/history", "")
    broken.add("home/conda/envs/e/etc/conda/activate.d/a.sh", "export LD_LIBRARY_PATH={top}/home/zork/lib\n")
    broken.write("home/conda/etc/profile.d/conda.sh", "")
    work = "conda activate e\n../venv/bin/python train.py"
    assert codes(check(broken, work), "warning") == ["env-ignored"]
    for start in 'eval "$(conda shell.bash hook)"', "source ~/conda/etc/profile.d/conda.sh":
        assert check(broken, f"{start}\n{work}", "--strict")["ok"]


def test_a_launcher_is_followed_to_its_script(broken):
    broken.write("venv/bin/launch", f"#!{broken.python}\nimport sys\n").chmod(0o755)
    assert codes(check(broken, ACTIVE + "srun launch --nodes 2 train.py"), "error") == ["library-off-path"]


def test_what_cannot_be_told_is_neither_an_error_nor_fine(broken):
    for script in "python $(cat name)", "pip install absent\npython -c 'import absent'", "python -c 1\npixi run go":
        report = check(broken, ACTIVE + script)
        assert report["ok"] and "undecided" in codes(report, "warning")
    assert "starts no Python" in check(broken, "hostname")["error"]
    assert "--root" in check(broken, "apptainer exec --nv x.sif python train.py")["error"]
    broken.write("home/dos.sbatch", "#!/bin/sh\r\npython train.py\r\n")
    assert refused(broken.start(WHYLOAD, "dos.sbatch"), "Windows line ends")


def test_the_other_commands_take_a_job(broken):
    assert not check(broken, ACTIVE + "python train.py", "test")["ok"]
    assert "libzork.so.1" in broken.start(WHYLOAD, "tree", "job.sbatch").stdout
    assert broken.start(WHYLOAD, "geo", "--env-from", "slurm:job.sbatch").returncode == 1
    assert broken.start(WHYLOAD, "fix", "--yes", "job.sbatch").returncode == 0
    assert broken.start("bash", "job.sbatch").returncode == 0


LIB = "$HOME/zork/lib"
SECOND_FAILS = [
    "python -u fine.py && python -u train.py",
    "for script in fine.py train.py; do python -u $script; done",
    "for script in *.py; do python $script; done",
    f"for libs in {LIB} /nowhere; do LD_LIBRARY_PATH=$libs python train.py; done",
    'step() { python -u "$1"; }\nstep fine.py\nstep train.py',
    'ALL="fine.py train.py"\nfor script in $ALL; do python $script; done',
    "python fine.py\n( cd zork; python ../train.py )",
    "python fine.py\necho | python train.py",
    "python fine.py\nSEED=1 python train.py rate=1",
    f"go() {{ python train.py; }}\nLD_LIBRARY_PATH={LIB} go\ngo",
    'python fine.py\nRUN="python -u train.py"\n$RUN',
]


@pytest.mark.parametrize("script", SECOND_FAILS)
def test_every_python_is_checked(broken, script):
    broken.write("home/fine.py", "")
    report = check(broken, ACTIVE + script)
    assert broken.start("bash", "job.sbatch").returncode and codes(report, "error") == ["library-off-path"]


def test_a_sweep_gets_one_verdict_and_too_many_pythons_are_undecided(broken):
    start = f"{ACTIVE}export LD_LIBRARY_PATH={LIB}\n"
    sweep = f"for seed in {' '.join(map(str, range(100)))}; do SEED=$seed python train.py $seed; done"
    assert len(check(broken, start + sweep, "--strict")["checked"]) == 1
    report = check(broken, start + "python -c 1\n" * 65)
    assert report["ok"] and codes(report, "warning") == ["undecided"] and lines(report) == {69}


@pytest.mark.parametrize(
    "script",
    [
        "mkdir stage\ntar -xf libs.tar -C stage\nexport LD_LIBRARY_PATH=$PWD/stage\npython train.py",
        "mkdir stage\ncd stage\ntar xf ../libs.tar\nLD_LIBRARY_PATH=$PWD python ../train.py",
        f"mkdir stage\ncp {LIB}/libzork.so.1 stage/libzork.so.1\nLD_LIBRARY_PATH=stage python train.py",
        f"export LD_LIBRARY_PATH={LIB}\nmkdir stage\ncp train.py stage/main.py\npython stage/main.py",
        f"export LD_LIBRARY_PATH={LIB}\nmkdir stage\ncd stage\npython ../train.py",
        "mkdir stage\ncp /dev/null stage/mine.py\nPYTHONPATH=stage python -c 'import mine'",
    ],
)
def test_files_that_the_job_stages_are_no_error(broken, script):
    broken.start("tar", "-cf", "libs.tar", "-C", "zork/lib", ".")
    assert check(broken, f"set -e\n{ACTIVE}{script}")["ok"]
    assert broken.start("bash", "job.sbatch").returncode == 0


def test_staging_elsewhere_excuses_nothing(broken):
    script = "mkdir logs\ntar -xf data.tar\ncp train.py logs\nLD_LIBRARY_PATH=$HOME/zork python train.py"
    assert codes(check(broken, ACTIVE + script), "error") == ["library-off-path"]
    assert "absent.py, which does not exist" in check(broken, ACTIVE + "python absent.py")["error"]
