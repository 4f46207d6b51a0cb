//! Turns the one list of operators into [`super::Step`] and all that goes by an operator's name.

/// Each line gives an operator's name in scenes, its variant, and what defines it. The first six
/// have no [`super::Definition`], since each framework resolves them in its own way.
macro_rules! operators {
    (
        lowered_as_popart { $($first_name:literal => $First:ident($FirstOptions:ty),)+ }
        with_options { $($name:literal => $Variant:ident($Options:ty) by $define:expr,)+ }
        without_options { $($plain_name:literal => $Plain:ident by $definition:expr,)+ }
    ) => {
        /// One operator with its options, as a step of a scene.
        #[derive(Clone, Debug, PartialEq, serde::Serialize)]
        #[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
        #[serde(tag = "op", rename_all = "snake_case")]
        #[non_exhaustive]
        #[allow(missing_docs)]
        pub enum Step {
            $($First($FirstOptions),)+
            $($Plain,)+
            $($Variant($Options),)+
        }

        /// The pattern for every step that has a definition.
        macro_rules! array_step {
            () => { $($crate::Step::$Plain)|+ | $($crate::Step::$Variant(_))|+ };
        }
        pub(crate) use array_step;

        impl Step {
            pub(crate) const NAMES: &[&str] = &[$($first_name,)+ $($plain_name,)+ $($name,)+];

            pub(crate) fn name(&self) -> &'static str {
                match self {
                    $(Self::$First(_) => $first_name,)+
                    $(Self::$Plain => $plain_name,)+
                    $(Self::$Variant(_) => $name,)+
                }
            }

            /// None if no operator has this name.
            pub(crate) fn read<'de, D: serde::Deserializer<'de>>(
                name: &str,
                options: D,
            ) -> Option<Result<Self, D::Error>> {
                use serde::Deserialize;
                Some(match name {
                    $($first_name => Deserialize::deserialize(options).map(Self::$First),)+
                    $($plain_name => list::NoOptions::deserialize(options).map(|_| Self::$Plain),)+
                    $($name => Deserialize::deserialize(options).map(Self::$Variant),)+
                    _ => return None,
                })
            }

            pub(crate) fn definition(&self) -> Option<Box<dyn Definition>> {
                match self {
                    $(Self::$First(_))|+ => None,
                    $(Self::$Plain => Some(Box::new($definition)),)+
                    $(Self::$Variant(options) => Some(Box::new($define(options))),)+
                }
            }

            /// Every step that has a definition, with its usual options.
            pub(crate) fn array_steps() -> Vec<Self> {
                vec![$(Self::$Plain,)+ $(Self::$Variant(Default::default()),)+]
            }
        }
    };
}
pub(super) use operators;

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct NoOptions {}
