// qaas: the command line.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <iostream>

#include "cli/commands/commands.h"
#include "common/environment.h"
#include "common/errors.h"
#include "common/installation.h"
#include "common/names.h"
#include "common/yaml/yaml_node.h"

namespace qaas {
namespace {

using Action = int (*)(const Arguments&);

bool IsLocal(Action action) {
  return action == InitCommand || action == WithCommand || action == ProfileCommand;
}

std::string NotEmpty(const std::string& value) { return value.empty() ? "cannot be empty" : ""; }

class CommandLine {
 public:
  CommandLine() : app_("Finds the fastest correct build of a C, C++ or Fortran program.", "qaas") {
    app_.set_version_flag("--version", "qaas " + Version());
    app_.require_subcommand(0, 1);
    app_.footer(
        "Start with `qaas init`, then `qaas run`. `qaas COMMAND --help` tells more.\n\n"
        "Exit codes: 0 a verdict, 1 a regression, 2 bad input, 3 nothing could be measured.\n"
        "Campaigns are kept in $QAAS_HOME (default ~/.local/state/qaas), and work is\n"
        "done in $QAAS_SCRATCH (default $TMPDIR). With --access FILE or $QAAS_ACCESS, a shared\n"
        "controller keeps them, and its nodes do the work.");
    AddAccess(&app_);
    AddCampaignCommands();
    AddStoreCommands();
    AddNightlyCommands();
    AddQueueCommands();
    AddAdminCommands();
    AddOtherCommands();
  }

  int Run(int argc, char** argv) {
    // What follows `--` is another program's.
    char** const dashes = std::find(argv, argv + argc, std::string_view("--"));
    const bool wraps =
        argc > 1 && Contains(Strings{"with", "profile"}, argv[1]) && dashes != argv + argc;
    if (argc > 1 && argv[1][0] != '-') CheckCommand(argv[1]);
    try {
      app_.parse(wraps ? static_cast<int>(dashes - argv) : argc, argv);
    } catch (const CLI::ParseError& error) {
      if (std::string_view(error.what()).starts_with("A subcommand is required"))
        throw UserError("`qaas user` takes add, agent, remove or list");
      return app_.exit(error) == 0 ? 0 : kExitBadInput;
    }
    if (const Strings rest = app_.get_subcommand("with")->remaining(); !rest.empty()) {
      throw UserError(wraps ? "`qaas with` does not take " + rest.front()
                            : "put -- before the command, as in: qaas with variant.yaml -- make");
    }
    if (!loose_words_.empty())
      throw UserError("put -- before the command, as in: qaas profile -- ./solver input.dat");
    if (wraps) arguments_.command.assign(dashes + 1, argv + argc);
    if (IsLocal(action_) && !arguments_.access.empty())
      throw UserError("this command talks to no controller; leave out --access");
    if (arguments_.access.empty()) arguments_.access = Lookup(CurrentEnvironment(), "QAAS_ACCESS");
    if (action_ != nullptr) return action_(arguments_);
    std::cerr << app_.help();
    return kExitBadInput;
  }

 private:
  // The parser would only call it unexpected.
  void CheckCommand(const std::string& name) const {
    Strings names;
    for (const CLI::App* command : app_.get_subcommands(nullptr))
      names.push_back(command->get_name());
    if (!Contains(names, name))
      throw UserError("this version has no command " + Quoted(name) + "; " +
                      Suggestion(name, names));
  }

  CLI::App* Add(const std::string& name, Action action, const std::string& summary,
                const std::string& details, CLI::App* parent = nullptr) {
    CLI::App* command = (parent != nullptr ? parent : &app_)
                            ->add_subcommand(name, summary)
                            ->group(group_)
                            ->footer(details)
                            ->callback([this, action] { action_ = action; });
    if (!IsLocal(action)) AddAccess(command);
    return command;
  }

  void AddAccess(CLI::App* command) {
    command
        ->add_option("--access", arguments_.access,
                     "Use the shared controller of this access file (default: $QAAS_ACCESS)")
        ->type_name("FILE")
        ->check(NotEmpty);
  }
  void AddName(CLI::App* command, const std::string& what, const std::string& description) {
    command->add_option(what, arguments_.name, description)->type_name("")->required();
  }
  void AddSet(CLI::App* command) {
    command
        ->add_option("--set", arguments_.overrides,
                     "Override a key, as in --set run.threads=4; may be repeated")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
  }
  CLI::Option* AddId(CLI::App* command) {
    return command->add_option("ID", arguments_.id, "As `qaas list` shows it")->type_name("");
  }
  CLI::Option* AddIds(CLI::App* command) {
    return command
        ->add_option("ID", arguments_.ids, "As `qaas list` shows it; several make a sweep")
        ->type_name("");
  }
  void AddFiles(CLI::App* command) {
    command
        ->add_option("FILE", arguments_.files,
                     "Campaign files, or job files of QaaS (default: qaas.yaml)")
        ->type_name("");
    AddSet(command);
  }
  void AddStart(CLI::App* command) {
    command->add_flag("--record", arguments_.record,
                      "With `regression`: start the series, if there are none");
    command->add_flag("--restart", arguments_.restart,
                      "With `regression`: judge nothing, and start the series anew");
  }
  void AddHook(CLI::App* command) {
    command
        ->add_option("--on-finish", arguments_.on_finish,
                     "Then run this shell command, with summary.md as its input")
        ->type_name("COMMAND")
        ->check(NotEmpty);
  }
  void AddReferences(CLI::App* command) {
    AddName(command, "NAME", "The campaign's `name`");
    command
        ->add_option("--references", arguments_.references,
                     "The series in this folder, and not the controller's")
        ->type_name("DIR")
        ->check(NotEmpty);
  }
  void AddOut(CLI::App* command, const std::string& otherwise) {
    command->add_option("--out", arguments_.out, "The results folder (default: " + otherwise + ")")
        ->type_name("DIR")
        ->check(NotEmpty);
  }
  void AddSlurm(CLI::App* command) {
    command->add_flag("--slurm", arguments_.slurm,
                      "Ask Slurm for the nodes, as `nodes` in the campaign file says");
  }

  void AddJson(CLI::App* command) { command->add_flag("--json", arguments_.json, "Print JSON"); }

  void AddCampaignCommands() {
    CLI::App* init =
        Add("init", InitCommand, "Write a commented qaas.yaml that fits a project",
            "It never overwrites a file. Add a check of your program's output before you trust a "
            "verdict.");
    init->add_option("DIR", arguments_.folder, "The project's folder (default: this one)")
        ->type_name("");
    init->add_option("--from", arguments_.from, "Convert this job file of Intel's QaaS")
        ->type_name("JOB.json")
        ->check(NotEmpty);

    CLI::App* plan =
        Add("plan", PlanCommand, "Validate a campaign, and list its variants with their flags",
            "It loads the campaign's modules and setup script to find the compilers.\nNothing is "
            "built or run.");
    AddFiles(plan);
    plan->add_flag("--slurm", arguments_.slurm, "Validate it for `qaas run --slurm`");
    AddJson(plan);

    CLI::App* run =
        Add("run", RunCommand, "Build, check and time every variant, and say which is fastest",
            "Builds use a copy of the source. Progress goes to standard error; the table and\n"
            "the verdict to standard output. After Ctrl-C, `qaas resume` carries on.\n"
            "Several files make a sweep, with one table of programs and variants.\n\n"
            "Example: qaas run qaas.yaml --set variants=quick --set measure.budget=10m");
    AddFiles(run);
    AddStart(run);
    AddHook(run);
    AddSlurm(run);
    AddOut(run, "qaas-results/ID");

    CLI::App* resume = Add("resume", ResumeCommand, "Carry on with a campaign that was stopped",
                           "Without an ID, the latest that was stopped, with its sweep. It keeps "
                           "the source and settings\n"
                           "that it began with, and repeats no finished build or round.");
    AddIds(resume);
    AddHook(resume);
    AddOut(resume, "the campaign's own");

    AddId(Add("cancel", CancelCommand, "End a campaign for good",
              "Its logs and measurements stay, but it cannot be resumed."))
        ->required();
  }

  void AddStoreCommands() {
    AddJson(Add("list", ListCommand, "List the campaigns",
                "Oldest first, each with its state and verdict."));

    CLI::App* report = Add("report", ReportCommand,
                           "Show a campaign's verdict, and write its results folder again",
                           "A campaign that has not ended gives what has been measured so far.");
    AddIds(report)->required();
    AddOut(report, "the campaign's own");

    CLI::App* logs = Add("logs", LogsCommand, "Show the output of a campaign's builds and runs",
                         "Output is kept of each variant's first run, and of a run that failed.");
    AddId(logs)->required();
    logs->add_option("VARIANT", arguments_.variant, "Only this variant")->type_name("");

    AddId(Add("delete", DeleteCommand, "Forget a campaign, and free its disk space",
              "Its results folder stays."))
        ->required();
  }

  void AddNightlyCommands() {
    group_ = "Regressions";
    CLI::App* history = Add("history", HistoryCommand, "Show a campaign's series, night by night",
                            "Without a VARIANT, the last few nights of each.");
    AddReferences(history);
    history->add_option("VARIANT", arguments_.variants, "All nights, of these alone")
        ->type_name("");
    history->add_option("--out", arguments_.out, "Also write history.html into this folder")
        ->type_name("DIR")
        ->check(NotEmpty);
    AddJson(history);

    CLI::App* accept =
        Add("accept", AcceptCommand, "Take a campaign's builds as the new references",
            "A build that failed, or is from a night that did, is never taken.");
    AddId(accept)->required();
    accept->add_option("VARIANT", arguments_.variants, "Only these")->type_name("");

    AddReferences(Add("forget", ForgetCommand, "Delete a campaign's references and history",
                      "Its next run needs --record."));

    CLI::App* blame =
        Add("blame", RunCommand, "Find the source files that make a variant wrong or slow",
            "It builds some files as GOOD and the rest as BAD, about log2(files) times for each\n"
            "culprit, and tries the link apart.\n\nExample: qaas blame qaas.yaml gcc_O3 trunk_O3");
    blame->add_option("FILE", arguments_.file, "The campaign file")->type_name("")->required();
    blame->add_option("GOOD", arguments_.good, "The variant whose answers and time are right")
        ->type_name("")
        ->required()
        ->check(NotEmpty);
    blame->add_option("BAD", arguments_.bad, "The variant that fails, or is slower")
        ->type_name("")
        ->required()
        ->check(NotEmpty);
    blame->add_option("--workload", arguments_.workload, "Which of the campaign's workloads")
        ->type_name("NAME");
    AddSet(blame);
    AddSlurm(blame);
    AddOut(blame, "qaas-results/ID");
  }

  void AddQueueCommands() {
    group_ = "The queue";
    CLI::App* submit =
        Add("submit", SubmitCommand, "Queue campaigns, and print their ids",
            "Each takes a snapshot of its source now.\n\nExample: qaas wait \"$(qaas submit)\"");
    AddFiles(submit);
    AddStart(submit);
    AddSlurm(submit);

    CLI::App* wait = Add("wait", WaitCommand, "Follow a campaign, and end as `qaas run` would",
                         "On a shared controller, Ctrl-C leaves the campaign running.");
    AddIds(wait)->required();
    AddHook(wait);
    AddOut(wait, "the campaign's own");

    AddJson(Add("queue", QueueCommand, "Show everybody's campaigns in hand, and why each waits",
                "RUNNING and QUEUED count tasks: builds, rounds and profiles."));
    AddJson(Add("nodes", NodesCommand, "Show the nodes, and what each is doing",
                "A campaign can ask for a name, a class or a label under nodes.labels."));

    CLI::App* priority =
        Add("priority", PriorityCommand, "Move a campaign up or down the queue",
            "A user's priority orders that user's campaigns. The admin's orders everybody's.");
    AddId(priority)->required();
    priority
        ->add_option("N", arguments_.priority,
                     fmt::format("From -{0} to {0}; the highest goes first", kHighestPriority))
        ->type_name("")
        ->required();
  }

  void AddAdminCommands() {
    group_ = "For the admin";
    const std::string as_listed = "As `qaas nodes` shows it";
    AddName(Add("drain", DrainCommand, "Let a node finish its tasks, and give it no more",
                "It stays drained when its agent or the controller restarts."),
            "NODE", as_listed);
    AddName(Add("undrain", UndrainCommand, "Give a drained node tasks again", ""), "NODE",
            as_listed);
    Add("backup", BackupCommand, "Save the controller's home, while it runs",
        "To restore it: mkdir HOME && tar --zstd -xf FILE -C HOME")
        ->add_option("FILE", arguments_.file, "A new file, such as qaas.tar.zst")
        ->type_name("")
        ->required();

    CLI::App* user = app_.add_subcommand("user", "Add, remove and list users")->group(group_);
    AddAccess(user->require_subcommand(1)->footer("`qaas user COMMAND --help` tells more."));
    group_ = "Commands";
    CLI::App* add = Add("add", UserAddCommand, "Print a new user's access file",
                        "Example: qaas user add alice > alice.access", user);
    AddName(add, "NAME", "The new user");
    add->add_option("--account", arguments_.account,
                    "The Unix account that their campaigns run as (default: NAME)")
        ->type_name("UNIX");
    AddName(Add("agent", UserAgentCommand, "Print an access file for agents that serve one user",
                "It is safe to give to that user, unlike agent.access.", user),
            "NAME", "The user");
    AddName(Add("remove", UserRemoveCommand, "Revoke a user's access files",
                "Their campaigns are stopped. Their results stay.", user),
            "NAME", "The user");
    AddJson(Add("list", UserListCommand, "List the users, and what each is using", "", user));
  }

  void AddOtherCommands() {
    Add("with", WithCommand,
        "Run your own build command under a variant: qaas with VARIANT.yaml -- COMMAND",
        "Run it in the source's top folder, on a clean build. It exits as the command does.\n\n"
        "Example: qaas with qaas-results/ID/best/variant.yaml -- make -j8")
        ->prefix_command()
        ->add_option("VARIANT.yaml", arguments_.file,
                     "Such as best/variant.yaml of a results folder")
        ->type_name("")
        ->required();

    CLI::App* profile = Add(
        "profile", ProfileCommand,
        "Profile a program that is built already: qaas profile -- COMMAND",
        "The command runs once, here, with your environment and streams. Build it with -g to see\n"
        "files and lines. Ctrl-C ends it, and leaves a partial profile.\n\n"
        "Example: qaas profile --start 5s -- ./solver input.dat");
    AddOut(profile, "qaas-results/profile-TIME");
    profile->add_option("--start", arguments_.start, "Leave out the start of the run, such as 5s")
        ->type_name("TIME")
        ->check(NotEmpty);
    profile->positionals_at_end()->add_option("COMMAND", loose_words_, "After --")->type_name("");

    CLI::App* doctor = Add(
        "doctor", DoctorCommand, "Show this node's topology, compilers, profiling rights and noise",
        "It builds and runs a tiny program with each compiler, which takes a few seconds.");
    AddJson(doctor);
    doctor->add_option("--node", arguments_.name, "With --access: this node, and not just any")
        ->type_name("NAME");
  }

  std::string group_ = "Commands";
  CLI::App app_;
  Arguments arguments_;
  Strings loose_words_;
  Action action_ = nullptr;
};

}  // namespace
}  // namespace qaas

int main(int argc, char** argv) {
  try {
    return qaas::CommandLine().Run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "qaas: " << qaas::Printable(error.what()) << '\n';
    return qaas::ExitCodeFor(error);
  }
}
