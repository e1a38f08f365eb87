"""The noun that a story uses for both of its two kinds."""

from serving.word_problems.aligner.stories.story import Story, stems


def counted_twice(story: Story) -> set[str]:
    """After "two bonds" or "two kinds of tea", that noun names neither of the two."""
    hits = story.told.find_all(
        "@n2 @adjective* (@kindword of <noun: @label> !(@label)|<nouns: @label* @plural>)"
    )
    return stems(token for hit in hits for token in (*hit["noun"], *hit["nouns"]))
