// What the commands that make textures say about a job.
#pragma once

#include <span>
#include <vector>

#include "apps/commands/texture/options.hpp"
#include "julesz/metamers.hpp"

namespace julesz::app {

/// Each function adds to the JSON and to the summary, so the order of the calls is that of the words.
Report report_files(const OutputFiles& files, Size size, std::span<const PixelFormat> formats);
void report_synthesis(Report& report, const SynthesisOptions& options, const SynthesisSummary& summary);
void report_inpainting(Report& report, const InpaintingOptions& options, const InpaintingSummary& summary);
void report_time(Report& report, const Context& context, Seconds elapsed);
void report_gaps(Report& report, std::span<const LevelGap> gaps);

/// The JSON has each job's keys in `jobs`.
Report report_batch(std::span<const Report> jobs);

}  // namespace julesz::app
