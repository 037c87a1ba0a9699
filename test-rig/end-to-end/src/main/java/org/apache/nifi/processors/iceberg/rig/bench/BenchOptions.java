package org.apache.nifi.processors.iceberg.rig.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * @param queries the user's own, to be timed after the jobs
 * @param docs the folder whose performance.md is to get the figures
 */
record BenchOptions(
        Path folder,
        Path data,
        List<String> jobs,
        List<String> queries,
        Rounds rounds,
        String heap,
        List<String> jvmOptions,
        Optional<Path> docs) {
    /** Takes the folder to work in, and then the options. */
    static BenchOptions parse(List<String> arguments, List<String> mainJobs, List<String> longJobs) {
        List<String> allJobs =
                Stream.concat(mainJobs.stream(), longJobs.stream()).toList();
        Map<String, String> given = new HashMap<>();
        for (int index = 1; index < arguments.size(); index += 2) {
            String name = arguments.get(index);
            if (!List.of("--only", "--sql", "--data", "--rounds", "--heap", "--jvm", "--docs")
                            .contains(name)
                    || index + 1 == arguments.size()) {
                throw new IllegalArgumentException("Unknown option, or no value: " + name);
            }
            given.put(name, arguments.get(index + 1));
        }
        List<String> usualJobs = given.containsKey("--sql") ? List.of() : mainJobs;
        List<String> jobs =
                given.containsKey("--only") ? List.of(given.get("--only").split(",")) : usualJobs;
        if (!allJobs.containsAll(jobs)) {
            throw new IllegalArgumentException("--only takes some of " + String.join(",", allJobs));
        }
        if (given.containsKey("--docs") && !jobs.containsAll(mainJobs)) {
            throw new IllegalArgumentException(
                    "--docs needs all the usual jobs, so that its figures come from one run");
        }
        Path folder = Path.of(arguments.getFirst()).toAbsolutePath();
        return new BenchOptions(
                folder,
                Path.of(given.getOrDefault("--data", folder + "-data")).toAbsolutePath(),
                jobs,
                given.containsKey("--sql") ? queriesIn(Path.of(given.get("--sql"))) : List.of(),
                new Rounds(Math.max(1, Integer.parseInt(given.getOrDefault("--rounds", "3")))),
                given.getOrDefault("--heap", "1g"),
                Stream.ofNullable(given.get("--jvm"))
                        .flatMap(options -> Arrays.stream(options.split(" +")))
                        .toList(),
                Optional.ofNullable(given.get("--docs")).map(Path::of));
    }

    private static List<String> queriesIn(Path file) {
        try {
            List<String> queries = Arrays.stream(Files.readString(file).split("(?m);\\s*$"))
                    .map(String::strip)
                    .filter(query -> !query.isEmpty())
                    .toList();
            if (queries.isEmpty()) {
                throw new IllegalArgumentException(file + " holds no query");
            }
            return queries;
        } catch (IOException failure) {
            throw new IllegalArgumentException("Cannot read the queries: " + failure, failure);
        }
    }
}
