import base64

from hpcinstall.modules.attribution import parse_shown
from hpcinstall.modules.model import ModuleSystem
from hpcinstall.modules.offers import Offer, list_offers
from hpcinstall.modules.state import read_module_state
from hpcinstall.modules.subshell import try_command
from hpcinstall.planner.checks.shell import check_modules
from tests.support.samples import ids, write_files

LOADED = {"LOADEDMODULES": "zlib/1.3:hdf5/1.14:site/1", "_LMFILES_": "/m/zlib/1.3:/m/hdf5/1.14:/m/site/1"}


def reasons(state):
    return {module.name: module.reason for module in state.modules}


def release_3_or_4(tmp_path, program, **more):
    """These releases cannot be installed from the tests' registries, so their variables are stand-ins."""
    write_files(tmp_path, {program: "#!/bin/sh\n"})
    return {"MODULESHOME": str(tmp_path), "MODULEPATH": "/m", **LOADED, **more}


def test_leftover_variables_are_no_module_system():
    state = read_module_state({**LOADED, "PATH": ""})
    assert (state.system, state.modules) == (None, ())


def test_lmod_7_table():
    table = (
        '_ModuleTable_={["MTversion"]=3,family={},mT={'
        'hdf5={["fn"]="/m{~~~???/hdf5/1.14",["fullName"]="hdf5/1.14",propT={},["stackDepth"]=0,["userName"]="hdf5",},'
        'site={["fullName"]="site/1",propT={lmod={["sticky"]=1,},},["stackDepth"]=0,["userName"]="site",},'
        'zlib={["fullName"]="zlib/1.3",propT={},["stackDepth"]=1,["userName"]="zlib",},},mpathA={"/m",},}'
    )
    encoded = base64.urlsafe_b64encode(table.encode()).decode()
    env = {"LMOD_CMD": "/lmod", "_ModuleTable001_": encoded[:50], "_ModuleTable002_": encoded[50:], **LOADED}
    assert reasons(read_module_state(env)) == {"zlib/1.3": "dependency", "hdf5/1.14": "user", "site/1": "sticky"}
    assert reasons(read_module_state({**env, "LMOD_SYSTEM_DEFAULT_MODULES": "hdf5"}))["hdf5/1.14"] == "site-default"


def test_a_damaged_lmod_table_still_gives_the_modules():
    state = read_module_state({"LMOD_CMD": "/lmod", "_ModuleTable001_": "abcde", **LOADED})
    assert state.names == ("zlib/1.3", "hdf5/1.14", "site/1")


def test_environment_modules_4(tmp_path):
    more = {"MODULES_LMNOTUASKED": "zlib/1.3", "MODULES_LMTAG": "site/1&super-sticky"}
    state = read_module_state(release_3_or_4(tmp_path, "libexec/modulecmd.tcl", **more))
    assert state.system.name == "environment-modules"
    assert reasons(state) == {"zlib/1.3": "dependency", "hdf5/1.14": "user", "site/1": "sticky"}
    assert state.system.settings == {"MODULESHOME": str(tmp_path)}  # what is loaded now is no setting


def test_environment_modules_3(tmp_path):
    env = release_3_or_4(tmp_path, "bin/modulecmd", PATH="/sw/hdf 5/bin:/usr/bin", ZLIB_DIR="/sw/zlib")
    files = env.pop("_LMFILES_")
    env.update(_LMFILES_000=files[:20], _LMFILES_001=files[20:])  # as it splits them for csh
    shown = (
        "-------\n/m/zlib/1.3:\n\nsetenv\t\t ZLIB_DIR /sw/zlib \n-------\n\n"
        "-------\n/m/hdf5/1.14:\n\nmodule\t\t load zlib \nprepend-path\t PATH /sw/hdf 5/bin \n-------\n"
    )
    state = parse_shown(read_module_state(env), shown, env)
    assert state.system.command == (f"{tmp_path}/bin/modulecmd",)
    assert reasons(state) == {"zlib/1.3": "dependency", "hdf5/1.14": "user", "site/1": "user"}
    assert [module.gave for module in state.modules] == [{"ZLIB_DIR": ("/sw/zlib",)}, {"PATH": ("/sw/hdf 5/bin",)}, {}]


def test_environment_modules_5_site_defaults(tmp_path):
    env = release_3_or_4(tmp_path, "libexec/modulecmd.tcl", __MODULES_LMINIT="module use /m:module load site")
    assert reasons(read_module_state(env))["site/1"] == "site-default"


def test_where_both_were_started_the_later_one_counts(tmp_path):
    env = release_3_or_4(tmp_path, "cmd", MODULES_CMD=f"{tmp_path}/cmd", LMOD_CMD="/lmod/libexec/lmod")
    assert read_module_state(env).system.name == "environment-modules"
    assert read_module_state({**env, "MODULESHOME": "/lmod"}).system.name == "lmod"


def test_a_folder_that_left_modulepath_is_restored():
    state = read_module_state({"LMOD_CMD": "/lmod", "MODULEPATH": "/other", **LOADED})
    assert state.system.modulepath == "/other:/m"


def test_modulecmd_is_found_through_the_shell_function(tmp_path):
    env = release_3_or_4(tmp_path, "elsewhere/modulecmd")
    state = read_module_state(env)
    assert (len(state.modules), ids(check_modules(state))) == (3, ["module-command-missing"])
    env["BASH_FUNC_module()"] = f"() {{  eval `{tmp_path}/elsewhere/modulecmd bash $*`\n}}"
    assert read_module_state(env).system.command == (f"{tmp_path}/elsewhere/modulecmd",)
    assert ids(check_modules(read_module_state(env))) == []


def stand_in(folder, script):
    (program := folder / "modulecmd").write_text(f"#!/bin/sh\n{script}")
    program.chmod(0o755)
    return ModuleSystem("environment-modules", (str(program),), str(folder), {})


def test_environment_modules_4_keeps_what_is_in_quarantine(tmp_path):
    system = stand_in(tmp_path, 'unset $MODULES_RUN_QUARANTINE; echo "export LD_LIBRARY_PATH=/new:$LD_LIBRARY_PATH"')
    env = {"MODULES_RUN_QUARANTINE": "LD_LIBRARY_PATH", "LD_LIBRARY_PATH": "/old"}
    assert try_command(system, ["load", "x"], env)[0]["LD_LIBRARY_PATH"] == "/new:/old"


def test_a_labelled_folder_and_a_release_that_cannot_list_its_defaults(tmp_path):
    system = stand_in(tmp_path, r"""[ $# = 3 ] && printf 'Our compilers:\ngcc/12(default)\ngcc/13\n' >&2""")
    write_files(tmp_path, {"gcc/12": "", "gcc/13": ""})
    offers = list_offers(system, {"MODULEPATH": f"/nowhere:{tmp_path}"})
    assert offers == [Offer("gcc/12", str(tmp_path), True), Offer("gcc/13", str(tmp_path))]
