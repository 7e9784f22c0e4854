from hpcinstall.cli import main

main(prog_name="hpcinstall")
