from biasly.cli import main

main(prog_name="biasly")
